package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * How much sooner latency can show a rise than the policy can act on it. Latency accuses a policy
 * only once the slowest of its alarms would have had its time.
 */
record LatencyLead(Timeline timeline, Policy policy, Instant onset) {
  /** Enough for two gaps between the sparsest points. */
  private static final Duration LOOK_BACK = Duration.ofMinutes(20);

  private static final Duration SHORT_GAP = Duration.ofMinutes(5);

  /** Beyond the limit of this latency bucket. */
  double secondsOf(BucketReading latency) {
    if (policy.timing().alarm() == null) {
      return 0;
    }
    Map<String, BucketReading> last = new HashMap<>();
    Map<String, Double> spacings = new HashMap<>();
    for (BucketReading reading :
        BucketReadings.between(timeline, policy.run(), onset.minus(LOOK_BACK), onset)) {
      if (reading.condition().alarm() != null) {
        BucketReading previous = last.put(reading.series(), reading);
        if (previous != null) {
          spacings.merge(
              reading.series(), Instants.seconds(previous.start(), reading.start()), Math::min);
        }
      }
    }
    double longest = latency.condition().limitSeconds();
    for (BucketReading load : last.values()) {
      double spacing = spacings.getOrDefault(load.series(), (double) load.width());
      longest = Math.max(longest, neededBy(load, spacing, latency.width()));
    }
    return longest - latency.condition().limitSeconds();
  }

  /**
   * Whether the load had just gone missing, so that an autoscaler which reads each sample had
   * nothing to act on. A longer gap is a fault of its own, and excuses nothing.
   */
  boolean isInShortGap(BucketReading latency) {
    MetricPoint load =
        policy.timing().alarm() == null ? timeline.before(FactKind.LOAD, latency.end()) : null;
    if (load == null) {
      return false;
    }
    double missing = Instants.seconds(Instants.endOf(load), latency.end());
    return missing >= 2.0 * load.getPeriodSeconds() && missing <= SHORT_GAP.toSeconds();
  }

  /** The rise may have come at the end of the latency bucket, and just after a point of load. */
  private static double neededBy(BucketReading load, double spacing, int latencyWidth) {
    double apart = Math.min(spacing, SeriesWalk.WIDEST_SPACING_SECONDS);
    double sparse =
        apart < 2.0 * load.width()
            ? 0
            : (load.condition().bucketsEvaluated(load.width()) + 1) * (apart - load.width());
    return load.condition().limitSeconds() + sparse + Math.abs(latencyWidth - load.width());
  }
}
