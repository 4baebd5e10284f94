package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.state.Fact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads all of a fleet's signals over a span of time. */
final class BucketReadings {
  /** A series that stops for longer than this has ended, and nobody knows how. */
  static final Duration LONGEST_GAP = Duration.ofMinutes(10);

  /** Further rules share one kind of fact, so each one's previous bucket is looked for this far. */
  private static final Duration WIDEST_FURTHER_BUCKET = Duration.ofMinutes(5);

  private BucketReadings() {}

  /** The buckets that start in {@code [from, to)} or are under way at {@code from}, by start. */
  static List<BucketReading> between(
      Timeline timeline, @Nullable Run run, Instant from, Instant to) {
    List<MetricPoint> points = new ArrayList<>();
    for (FactKind<MetricPoint> signal : FactKind.SIGNALS) {
      for (MetricPoint last : lastBefore(timeline, signal, from)) {
        if (Instants.endOf(last).isAfter(from)) {
          points.add(last);
        }
      }
      points.addAll(timeline.between(signal, from, to));
    }
    points.sort(Comparator.comparing(MetricPoint::getTime));
    return points.isEmpty() ? List.of() : judged(timeline, run, points);
  }

  private static Collection<MetricPoint> lastBefore(
      Timeline timeline, FactKind<MetricPoint> signal, Instant time) {
    if (!signal.equals(FactKind.FURTHER_LOAD)) {
      MetricPoint last = timeline.before(signal, time);
      return last == null ? List.of() : List.of(last);
    }
    Map<String, MetricPoint> byRule = new TreeMap<>();
    timeline
        .between(signal, time.minus(WIDEST_FURTHER_BUCKET), time)
        .forEach(point -> byRule.put(String.valueOf(point.getRule()), point));
    return byRule.values();
  }

  private static List<BucketReading> judged(
      Timeline timeline, @Nullable Run run, List<MetricPoint> points) {
    Instant first = points.get(0).getTime();
    Instant afterLast = points.get(points.size() - 1).getTime().plusMillis(1);
    List<Fact> policies = timeline.facts().between(FactKind.POLICY, first, afterLast);
    List<CapacityPoll> polls = timeline.between(FactKind.POLL, first, afterLast);
    Policy policy = new Policy(timeline.policyAt(first), run);
    CapacityPoll poll = timeline.before(FactKind.POLL, first);
    int nextPolicy = 0;
    int nextPoll = 0;
    List<BucketReading> readings = new ArrayList<>(points.size());
    for (MetricPoint point : points) {
      Instant time = point.getTime();
      while (nextPolicy < policies.size() && !policies.get(nextPolicy).getTime().isAfter(time)) {
        policy = new Policy(FactKind.POLICY.of(policies.get(nextPolicy++)), run);
      }
      while (nextPoll < polls.size() && !polls.get(nextPoll).getTime().isAfter(time)) {
        poll = polls.get(nextPoll++);
      }
      boolean watched = poll != null && !poll.getTime().plus(Polls.LONGEST_GAP).isBefore(time);
      BucketReading reading = BucketReading.of(point, policy, watched ? poll : null);
      if (reading != null) {
        readings.add(reading);
      }
    }
    return readings;
  }
}
