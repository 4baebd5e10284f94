package io.fleetwatch.producers.fleets.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of an HPA's metrics.
 *
 * @param name unique in its HPA
 * @param type such as {@code External}
 * @param measure the field that holds its target, and its value
 * @param value as the HPA last read it, if it could
 */
record HpaMetric(
    String name, String type, Measure measure, BigDecimal target, @Nullable BigDecimal value) {

  /** A target's type. */
  enum Measure {
    VALUE("value"),
    AVERAGE_VALUE("averageValue"),
    UTILIZATION("averageUtilization");

    private final String field;

    Measure(String field) {
      this.field = field;
    }

    private @Nullable BigDecimal in(JsonNode amounts) {
      return amounts.hasNonNull(field) ? quantity(amounts.get(field)) : null;
    }
  }

  /** Those in the HPA's spec, in order. */
  static List<HpaMetric> of(ApiObject hpa) {
    List<HpaMetric> metrics = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (JsonNode spec : hpa.json().at("/spec/metrics")) {
      JsonNode source = sourceOf(spec);
      Measure measure =
          switch (source.at("/target/type").asText()) {
            case "Utilization" -> Measure.UTILIZATION;
            case "AverageValue" -> Measure.AVERAGE_VALUE;
            default -> Measure.VALUE;
          };
      BigDecimal target = measure.in(source.path("target"));
      if (target == null) {
        continue;
      }
      // The status trails an edit of the spec, so its order can't be relied on.
      BigDecimal value =
          hpa.json()
              .at("/status/currentMetrics")
              .valueStream()
              .filter(status -> identityOf(status).equals(identityOf(spec)))
              .flatMap(status -> Stream.ofNullable(measure.in(sourceOf(status).path("current"))))
              .findFirst()
              .orElse(null);
      String name = source.path("name").asText(source.at("/metric/name").asText());
      String unique = names.add(name) ? name : name + "#" + (metrics.size() + 1);
      metrics.add(new HpaMetric(unique, spec.path("type").asText(), measure, target, value));
    }
    return metrics;
  }

  /** A Kubernetes quantity, such as {@code 4500m} or {@code 2k}. */
  static BigDecimal quantity(JsonNode text) {
    return new Quantity(text.asText()).getNumericalAmount();
  }

  /** The HPA acts on a value above this. */
  double threshold(BigDecimal tolerance) {
    return target.multiply(BigDecimal.ONE.add(tolerance)).doubleValue();
  }

  /** Whether it is a total that the HPA divides by all pods, ready or not. */
  boolean countsDesired() {
    return !isPerPod() && measure == Measure.AVERAGE_VALUE;
  }

  /**
   * The value, corrected for pods that differ in number from the desired count. The HPA reports a
   * mean over the pods that exist, or that are ready, and then rightly does not act on all of it.
   */
  double load(BigDecimal read, ScaleTarget fleet) {
    double load = read.doubleValue();
    if (countsDesired() && fleet.pods() > 0 && fleet.pods() < fleet.desired()) {
      // It has asked for pods that could not be made, and would ask for no more.
      return load * fleet.pods() / fleet.desired();
    }
    if (isPerPod() && fleet.pods() > fleet.desired() && read.compareTo(target) > 0) {
      // On the way up, it counts a deploy's extra pods as idle until they are ready.
      int serving = Math.max(fleet.desired(), Objects.requireNonNullElse(fleet.ready(), 0));
      return Math.max(target.doubleValue(), load * serving / fleet.pods());
    }
    return load;
  }

  boolean isPerPod() {
    return !type.equals("External") && !type.equals("Object");
  }

  private static List<JsonNode> identityOf(JsonNode metric) {
    JsonNode source = sourceOf(metric);
    return List.of(
        metric.path("type"),
        source.path("name"),
        source.path("container"),
        source.path("metric"),
        source.at("/describedObject/name"));
  }

  /** A metric of type {@code ContainerResource} is described under {@code containerResource}. */
  private static JsonNode sourceOf(JsonNode metric) {
    String type = metric.path("type").asText();
    return metric.path(
        type.isEmpty() ? "" : Character.toLowerCase(type.charAt(0)) + type.substring(1));
  }
}
