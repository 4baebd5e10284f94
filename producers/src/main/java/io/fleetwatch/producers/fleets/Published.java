package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What has been published for one fleet. The topics are the pollers' only state: after a restart,
 * this is rebuilt from the same reports that built it before.
 */
public final class Published {
  private final FleetId fleet;
  private final MetricLedger metrics;
  private final ActivityLedger activities;
  private @Nullable Instant pollsComplete;
  private @Nullable CapacityPoll newestCounted;
  private boolean promised;
  private @Nullable String loadMetric;
  private Instant loadChanged = Instant.EPOCH;

  Published(FleetId fleet) {
    this.fleet = fleet;
    this.metrics = new MetricLedger(fleet);
    this.activities = new ActivityLedger(fleet);
  }

  FleetId fleet() {
    return fleet;
  }

  public MetricLedger metrics() {
    return metrics;
  }

  public ActivityLedger activities() {
    return activities;
  }

  public synchronized void remember(CapacityReport report, Instant now) {
    pollsComplete = advance(pollsComplete, report.getCompleteThrough(), now);
    for (CapacityPoll poll : report.getPolls()) {
      if (poll.getDesired() != null
          && (newestCounted == null || !poll.getTime().isBefore(newestCounted.getTime()))) {
        newestCounted = poll;
      }
    }
    // Polls without an interval are rows that someone posted, which say nothing of a poller.
    promised =
        report.getPollIntervalSeconds() != null || (promised && !report.getPolls().isEmpty());
    String metric = report.getPolicy() == null ? null : report.getPolicy().getLoadMetric();
    if (metric != null) {
      if (loadMetric != null && !loadMetric.equals(metric)) {
        loadChanged =
            report.getPolls().stream()
                .map(CapacityPoll::getTime)
                .min(Comparator.naturalOrder())
                .orElse(Objects.requireNonNullElse(pollsComplete, now));
      }
      loadMetric = metric;
    }
  }

  public synchronized @Nullable Instant pollsComplete() {
    return pollsComplete;
  }

  /** The desired count of the newest poll that had one. */
  public synchronized @Nullable Integer lastDesired() {
    return newestCounted == null ? null : newestCounted.getDesired();
  }

  /** Whether more polls are expected, so that the fleet is reported as quiet if none come. */
  synchronized boolean promised() {
    return promised;
  }

  synchronized boolean polledSince(Instant time) {
    return pollsComplete != null && !pollsComplete.isBefore(time);
  }

  /**
   * From when a load signal may be published without being held to another signal's threshold.
   *
   * @param takesOver when it comes into force, if it is not the signal of the last published policy
   */
  public synchronized Instant loadSince(@Nullable String metric, Instant takesOver) {
    return loadMetric == null || loadMetric.equals(metric) ? loadChanged : takesOver;
  }

  /** The time, or the furthest back that polling reaches if that is later. */
  public static Instant withinBackfill(Instant time, Instant now) {
    Instant oldest = now.minus(FleetPollers.BACKFILL);
    return time.isBefore(oldest) ? oldest : time;
  }

  /** The later of two marks. One from the future would stop polling, and is ignored. */
  static @Nullable Instant advance(@Nullable Instant mark, @Nullable Instant next, Instant now) {
    return next != null && !next.isAfter(now) && (mark == null || next.isAfter(mark)) ? next : mark;
  }
}
