package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.aws.AwsClients;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the fleets of one kind that a discovery rule describes. */
record Finder(FleetSettings.Discovery rule, AwsResource.Kind kind, AwsClients aws) {

  List<AwsResource> find() {
    Stream<AwsResource> found =
        kind == AwsResource.Kind.AUTO_SCALING_GROUP
            ? AutoScalingGroupApi.list(aws).entrySet().stream()
                .filter(group -> mayFind(group.getKey()) && hasTags(group.getValue()))
                .map(Map.Entry::getKey)
            : ScalableTargetApi.list(kind, aws).stream()
                .filter(this::mayFind)
                .filter(this::isTagged);
    return found.sorted(Comparator.comparing(AwsResource::id)).toList();
  }

  /** Whether only its tags could rule it out. */
  boolean mayFind(AwsResource resource) {
    return resource.kind() == kind && matches(rule.name(), resource.name());
  }

  FleetSettings.Aws settingsOf(AwsResource resource) {
    FleetOptions options = rule.options();
    // An SLO on a fleet with no latency signal would look watched and never be.
    return new FleetSettings.Aws(
        resource,
        rule.access(),
        resource.hasModelLatency() ? options : options.withLimits(options.maxDecisionLag(), null),
        null,
        null);
  }

  /** A scalable target can outlive its resource, which must not hide the others. */
  private boolean isTagged(AwsResource resource) {
    try {
      return rule.tags().isEmpty() || hasTags(new ScalableTargetApi(resource, aws).tags());
    } catch (PollException gone) {
      return false;
    } catch (AwsCallException e) {
      if (e.badRequest()) {
        return false;
      }
      throw e;
    }
  }

  private boolean hasTags(Map<String, String> tags) {
    return rule.tags().entrySet().stream()
        .allMatch(
            wanted -> {
              String value = tags.get(wanted.getKey());
              return value != null && matches(wanted.getValue(), value);
            });
  }

  private static boolean matches(String glob, String text) {
    String regex = Pattern.quote(glob).replaceAll("\\*+", "\\\\E.*\\\\Q").replace("?", "\\E.\\Q");
    return Pattern.compile(regex, Pattern.DOTALL).matcher(text).matches();
  }
}
