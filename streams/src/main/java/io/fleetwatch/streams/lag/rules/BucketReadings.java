package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.state.Fact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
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
    List<MetricPoint> points = List.of();
    for (FactKind<MetricPoint> signal : FactKind.SIGNALS) {
      List<MetricPoint> own = timeline.between(signal, from, to);
      List<MetricPoint> underWay = new ArrayList<>();
      for (MetricPoint last : lastBefore(timeline, signal, from)) {
        if (Instants.endOf(last).isAfter(from)) {
          underWay.add(last);
        }
      }
      underWay.sort(Comparator.comparing(MetricPoint::getTime));
      points = merged(merged(points, underWay), own);
    }
    return points.isEmpty() ? List.of() : judged(timeline, run, points);
  }

  /** Of two lists in order of time. At equal times, the first list's points come first. */
  private static List<MetricPoint> merged(List<MetricPoint> first, List<MetricPoint> second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first.isEmpty() ? second : first;
    }
    List<MetricPoint> both = new ArrayList<>(first.size() + second.size());
    int next = 0;
    for (MetricPoint point : first) {
      while (next < second.size() && second.get(next).getTime().isBefore(point.getTime())) {
        both.add(second.get(next++));
      }
      both.add(point);
    }
    both.addAll(second.subList(next, second.size()));
    return both;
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
    Map<Signal, @Nullable Condition> conditions = new EnumMap<>(Signal.class);
    int nextPolicy = 0;
    int nextPoll = 0;
    List<BucketReading> readings = new ArrayList<>(points.size());
    for (MetricPoint point : points) {
      Instant time = point.getTime();
      while (nextPolicy < policies.size() && !policies.get(nextPolicy).getTime().isAfter(time)) {
        FleetPolicy stated = FactKind.POLICY.of(policies.get(nextPolicy++));
        if (!stated.equals(policy.fleet())) {
          policy = new Policy(stated, run);
          conditions.clear();
        }
      }
      while (nextPoll < polls.size() && !polls.get(nextPoll).getTime().isAfter(time)) {
        poll = polls.get(nextPoll++);
      }
      boolean watched = poll != null && !poll.getTime().plus(Polls.LONGEST_GAP).isBefore(time);
      Condition condition = conditions.get(point.getSignal());
      if (condition == null || point.getSignal() == Signal.FURTHER_LOAD) {
        condition = policy.conditionOf(point);
        conditions.put(point.getSignal(), condition);
      }
      if (condition != null) {
        readings.add(BucketReading.of(point, condition, policy, watched ? poll : null));
      }
    }
    return readings;
  }
}
