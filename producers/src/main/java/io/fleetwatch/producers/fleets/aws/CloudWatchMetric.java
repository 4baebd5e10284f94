package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsResource;
import java.time.Duration;
import java.util.Map;

/**
 * One statistic of one CloudWatch metric.
 *
 * @param scale what its values are multiplied by, such as 0.001 for a latency in milliseconds
 */
public record CloudWatchMetric(
    String namespace,
    String name,
    Map<String, String> dimensions,
    String statistic,
    Duration period,
    double scale) {

  /** How long a SageMaker variant or inference component takes to answer, in seconds. */
  public static CloudWatchMetric modelLatency(AwsResource resource, String statistic) {
    Map<String, String> dimensions =
        resource.kind() == AwsResource.Kind.VARIANT
            ? Map.of("EndpointName", resource.name(), "VariantName", resource.variant())
            : Map.of("InferenceComponentName", resource.name());
    return new CloudWatchMetric(
        "AWS/SageMaker", "ModelLatency", dimensions, statistic, Duration.ofMinutes(1), 1e-6);
  }

  /** Whether CloudWatch has buckets of this width. */
  public static boolean isPeriod(Duration period) {
    long seconds = period.toSeconds();
    return period.toNanosPart() == 0
        && seconds > 0
        && (seconds % 60 == 0
            || seconds == 1
            || seconds == 5
            || (seconds <= 30 && seconds % 10 == 0));
  }
}
