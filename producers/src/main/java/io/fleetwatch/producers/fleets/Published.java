package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has been published for one fleet. The topics are the pollers' only state: after a restart,
 * this is rebuilt from the same reports that built it before.
 */
final class Published {
  private final MetricLedger metrics;
  private final ActivityLedger activities;
  private @Nullable Instant pollsComplete;
  private @Nullable FleetPolicy policy;

  Published(FleetId fleet) {
    this.metrics = new MetricLedger(fleet);
    this.activities = new ActivityLedger(fleet);
  }

  MetricLedger metrics() {
    return metrics;
  }

  ActivityLedger activities() {
    return activities;
  }

  synchronized void remember(CapacityReport report, Instant now) {
    pollsComplete = advance(pollsComplete, report.getCompleteThrough(), now);
    if (report.getPolicy() != null) {
      policy = report.getPolicy();
    }
  }

  synchronized @Nullable Instant pollsComplete() {
    return pollsComplete;
  }

  /** Whether the last policy that was published has another load signal than the one named. */
  synchronized boolean hadOtherLoadThan(@Nullable String loadMetric) {
    return policy != null
        && policy.getLoadMetric() != null
        && !policy.getLoadMetric().equals(loadMetric);
  }

  /** The time, or the furthest back that polling reaches if that is later. */
  static Instant withinBackfill(Instant time, Instant now) {
    Instant oldest = now.minus(FleetPollers.BACKFILL);
    return time.isBefore(oldest) ? oldest : time;
  }

  /** The later of two marks. One from the future would stop polling, and is ignored. */
  static @Nullable Instant advance(@Nullable Instant mark, @Nullable Instant next, Instant now) {
    return next != null && !next.isAfter(now) && (mark == null || next.isAfter(mark)) ? next : mark;
  }
}
