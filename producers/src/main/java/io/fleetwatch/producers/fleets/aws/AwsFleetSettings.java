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
 * @param demand its total load, if it is to be read
 */
public record AwsFleetSettings(
    AwsResource resource,
    AwsAccess access,
    FleetOptions options,
    @Nullable CloudWatchMetric load,
    @Nullable CloudWatchMetric latency,
    @Nullable CloudWatchMetric demand) {
  /** The statistic of SageMaker's {@code ModelLatency} that is held to an SLO unless told. */
  public static final String LATENCY_STATISTIC = "p95";

  /** A fleet whose signals are left to AWS. */
  public AwsFleetSettings(AwsResource resource, AwsAccess access, FleetOptions options) {
    this(resource, access, options, null, null, null);
  }

  /** Each metric read is billed, so latency is read only when something is held to it. */
  boolean wantsLatency() {
    return options.slo() != null || latency != null;
  }

  /** Its identity, once its region is known. */
  public FleetId idIn(String region) {
    return FleetId.newBuilder()
        .setAccount(access.account())
        .setRegion(region)
        .setResource(resource.id())
        .build();
  }
}
