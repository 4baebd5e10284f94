package io.fleetwatch.app.config;

import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.aws.AwsFleetSettings;
import io.fleetwatch.producers.fleets.aws.CloudWatchMetric;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * A fleet's {@code load}, {@code demand} and {@code latency} blocks, each of which names a
 * CloudWatch metric.
 */
final class MetricConfig {
  private enum Unit {
    SECONDS(1),
    MILLISECONDS(1e-3),
    MICROSECONDS(1e-6);

    private final double seconds;

    Unit(double seconds) {
      this.seconds = seconds;
    }
  }

  private MetricConfig() {}

  static Optional<CloudWatchMetric> load(Section block) {
    return block.isPresent() ? metric(block, "Average", 1) : Optional.empty();
  }

  static Optional<CloudWatchMetric> demand(Section block) {
    return block.isPresent() ? metric(block, "Sum", 1) : Optional.empty();
  }

  /** On SageMaker, a block with only a statistic applies it to {@code ModelLatency}. */
  static Optional<CloudWatchMetric> latency(Section block, Optional<AwsResource> resource) {
    if (!block.isPresent()) {
      return Optional.empty();
    }
    if (!block.has("metric") && resource.map(AwsResource::hasModelLatency).orElse(true)) {
      String statistic = statistic(block, AwsFleetSettings.LATENCY_STATISTIC);
      return resource.map(r -> CloudWatchMetric.modelLatency(r, statistic));
    }
    if (!block.has("unit")) {
      block.problem("unit", "is required: seconds, milliseconds or microseconds");
    }
    Unit unit = block.choice("unit", Unit.class).orElse(Unit.SECONDS);
    return metric(block, AwsFleetSettings.LATENCY_STATISTIC, unit.seconds);
  }

  private static Optional<CloudWatchMetric> metric(Section block, String usual, double scale) {
    Optional<String> namespace = block.required("namespace", Section::text);
    Optional<String> name = block.required("metric", Section::text);
    Map<String, String> dimensions = block.properties("dimensions");
    String statistic = statistic(block, usual);
    Duration period = block.optional("period", MetricConfig::period).orElse(Duration.ofMinutes(1));
    return namespace.flatMap(
        space ->
            name.map(n -> new CloudWatchMetric(space, n, dimensions, statistic, period, scale)));
  }

  private static String statistic(Section block, String usual) {
    return block
        .optional(
            "statistic",
            text -> {
              if (!text.matches(
                  "Average|Sum|Minimum|Maximum|SampleCount|IQM|(p|tm|tc|ts|wm)[\\d.]+|[A-Z]{2}\\(.+\\)")) {
                throw new IllegalArgumentException(
                    "must be a CloudWatch statistic, such as Average, Sum, Maximum or p95");
              }
              return text;
            })
        .orElse(usual);
  }

  private static Duration period(String text) {
    Duration period = Durations.parse(text);
    if (!CloudWatchMetric.isPeriod(period) || period.toHours() >= 24) {
      throw new IllegalArgumentException("must be 1s, 5s, 10s, 20s, 30s or whole minutes");
    }
    return period;
  }
}
