package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How often to poll a fleet and what to hold it to, whatever its source.
 *
 * @param pollInterval between polls of its counts
 * @param metricInterval between reads of its signals
 * @param metricLateness how long after a bucket ends its value may still appear or change
 * @param maxDecisionLag null to derive the limit from its alarm
 * @param slo latency above this is an onset
 * @param loadThreshold null for its alarm's threshold
 * @param policy the scaling policy to follow where it has several; on Prometheus, only a label
 * @param maxAvailabilityLag how long capacity may fail to arrive; null for the rules' default
 * @param wakeThreshold demand above this must wake a fleet from zero; null for any demand
 * @param externalScaler whether the policy scales through the platform's API, as a person would
 */
public record FleetOptions(
    Duration pollInterval,
    Duration metricInterval,
    Duration metricLateness,
    @Nullable Duration maxDecisionLag,
    @Nullable Duration slo,
    @Nullable Double loadThreshold,
    @Nullable String policy,
    @Nullable Duration maxAvailabilityLag,
    @Nullable Double wakeThreshold,
    boolean externalScaler) {

  /** The given pace, with everything else left to the fleet's policy. */
  public static FleetOptions every(
      Duration pollInterval, Duration metricInterval, Duration metricLateness) {
    return new FleetOptions(
        pollInterval, metricInterval, metricLateness, null, null, null, null, null, null, false);
  }

  public FleetOptions withLimits(@Nullable Duration newMaxDecisionLag, @Nullable Duration newSlo) {
    return new FleetOptions(
        pollInterval,
        metricInterval,
        metricLateness,
        newMaxDecisionLag,
        newSlo,
        loadThreshold,
        policy,
        maxAvailabilityLag,
        wakeThreshold,
        externalScaler);
  }

  /** The part of a fleet's policy that comes from configuration. */
  public FleetPolicy.Builder configuredPolicy() {
    return FleetPolicy.newBuilder()
        .setName(policy)
        .setLoadThreshold(loadThreshold)
        .setWakeThreshold(wakeThreshold)
        .setExternalScaler(externalScaler)
        .setMaxAvailabilityLagSeconds(seconds(maxAvailabilityLag))
        .setSloSeconds(seconds(slo))
        .setMaxDecisionLagSeconds(seconds(maxDecisionLag));
  }

  private static @Nullable Double seconds(@Nullable Duration duration) {
    return duration == null ? null : duration.toMillis() / 1000.0;
  }
}
