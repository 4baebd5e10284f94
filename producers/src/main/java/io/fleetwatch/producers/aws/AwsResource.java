package io.fleetwatch.producers.aws;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A fleet on AWS, by the id that Application Auto Scaling or an ARN gives it. */
public record AwsResource(Kind kind, String id) {
  /** What can be polled. */
  public enum Kind {
    VARIANT("endpoint/NAME/variant/VARIANT"),
    INFERENCE_COMPONENT("inference-component/NAME"),
    ECS_SERVICE("service/CLUSTER/NAME"),
    AUTO_SCALING_GROUP("autoScalingGroupName/NAME");

    private final String form;

    Kind(String form) {
      this.form = form;
    }

    /** As configuration spells it: {@code ecs-service}. */
    public String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private boolean matches(String id) {
      // Only a group's name may hold a slash.
      String part = this == AUTO_SCALING_GROUP ? ".+" : "[^/\\\\s]+";
      return Pattern.matches(form.replaceAll("[A-Z]{2,}", part), id);
    }
  }

  /** The forms that an id may take, for messages. */
  public static String forms() {
    return Arrays.stream(Kind.values()).map(kind -> kind.form).collect(Collectors.joining(", "));
  }

  public static Optional<AwsResource> parse(String id) {
    return Arrays.stream(Kind.values())
        .filter(kind -> kind.matches(id))
        .findFirst()
        .map(kind -> new AwsResource(kind, id));
  }

  public static AwsResource group(String name) {
    return new AwsResource(Kind.AUTO_SCALING_GROUP, "autoScalingGroupName/" + name);
  }

  /** Whether AWS publishes its latency under a name that follows from its id. */
  public boolean hasModelLatency() {
    return kind == Kind.VARIANT || kind == Kind.INFERENCE_COMPONENT;
  }

  /** The name of the endpoint, component, service or group. */
  public String name() {
    return switch (kind) {
      case VARIANT, INFERENCE_COMPONENT -> parts().get(1);
      case ECS_SERVICE -> parts().get(2);
      case AUTO_SCALING_GROUP -> id.substring(id.indexOf('/') + 1);
    };
  }

  public String variant() {
    return parts().get(3);
  }

  public String cluster() {
    return parts().get(1);
  }

  private List<String> parts() {
    return List.of(id.split("/", -1));
  }
}
