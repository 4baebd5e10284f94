package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The series that a policy scales on has stopped. Many series stop when a fleet is idle, so that
 * alone proves nothing.
 *
 * @param stillServes whether latency was measured for most of the silence, so the fleet is not idle
 */
public record LoadSilence(Instant since, boolean stillServes) {
  /** Lost points, besides the longest gap, before a series counts as stopped. */
  private static final int POINTS_BORNE = 4;

  private static final Duration WIDEST_SPACING = Duration.ofMinutes(5);

  /**
   * A series whose last value was under this share of its threshold may have faded with traffic.
   */
  private static final double BUSY_SHARE = 0.5;

  /**
   * How far a fleet's metrics have come.
   *
   * @param loadThrough the end of the newest bucket of load
   * @param complete the source's mark, without which a series may only be slow
   */
  public record Metrics(@Nullable Instant loadThrough, Instant complete) {}

  /** Null unless it has stopped, on a fleet that was busy or still serves. */
  public static @Nullable LoadSilence at(
      Timeline timeline, Policy policy, Metrics metrics, Instant time) {
    Instant loadThrough = metrics.loadThrough();
    boolean isOld =
        loadThrough != null && loadThrough.plus(BucketReadings.LONGEST_GAP).isBefore(time);
    MetricPoint last = isOld ? timeline.before(FactKind.LOAD, Instants.FOREVER) : null;
    if (last == null) {
      return null;
    }
    Condition load = policy.load();
    Instant quietFrom = time.minus(patience(timeline, last));
    if (load == null || Instants.endOf(last).isAfter(quietFrom)) {
      return null;
    }
    List<MetricPoint> latency = timeline.between(FactKind.LATENCY, quietFrom, time);
    long servedSeconds = latency.stream().mapToLong(MetricPoint::getPeriodSeconds).sum();
    boolean stillServes = 2 * servedSeconds > Instants.seconds(quietFrom, time);
    boolean stoppedWhileBusy =
        last.getValue() >= BUSY_SHARE * load.threshold()
            && metrics.complete().isAfter(Instants.endOf(last).plus(BucketReadings.LONGEST_GAP));
    return stillServes || stoppedWhileBusy
        ? new LoadSilence(Instants.endOf(last), stillServes)
        : null;
  }

  private static Duration patience(Timeline timeline, MetricPoint last) {
    MetricPoint earlier = timeline.before(FactKind.LOAD, last.getTime());
    Duration spacing =
        earlier == null
            ? WIDEST_SPACING
            : Instants.shorter(Duration.between(earlier.getTime(), last.getTime()), WIDEST_SPACING);
    return BucketReadings.LONGEST_GAP.plus(spacing.multipliedBy(POINTS_BORNE));
  }
}
