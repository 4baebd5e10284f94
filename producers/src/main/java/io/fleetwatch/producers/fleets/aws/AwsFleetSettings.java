package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.schemas.fleets.FleetId;
import org.jspecify.annotations.Nullable;

/**
 * A fleet on AWS.
 *
 * @param load null for the metric of its scale-out alarm
 * @param latency null for {@code ModelLatency} on SageMaker, and for none elsewhere
 */
public record AwsFleetSettings(
    AwsResource resource,
    AwsAccess access,
    FleetOptions options,
    @Nullable CloudWatchMetric load,
    @Nullable CloudWatchMetric latency) {
  /** The statistic of SageMaker's {@code ModelLatency} that is held to an SLO unless told. */
  public static final String LATENCY_STATISTIC = "p95";

  /** Its identity, once its region is known. */
  public FleetId idIn(String region) {
    return FleetId.newBuilder()
        .setAccount(access.account())
        .setRegion(region)
        .setResource(resource.id())
        .build();
  }
}
