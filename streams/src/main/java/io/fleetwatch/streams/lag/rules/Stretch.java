package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An unbroken series of buckets in which load is over its threshold or latency over the SLO. A low
 * or missing bucket breaks it.
 *
 * @param first its first bucket
 * @param last the bucket that starts last
 * @param open whether nothing shows yet that it has ended
 */
public record Stretch(MetricPoint first, MetricPoint last, Instant end, boolean open) {
  public Instant start() {
    return first.getTime();
  }

  /**
   * The stretches with a bucket that starts in {@code [from, to)}, in order. One bucket on either
   * side is read too, to tell whether a stretch was under way and whether it goes on.
   */
  public static List<Stretch> between(
      Timeline timeline, @Nullable Run run, Instant from, Instant to, Instant complete) {
    List<Stretch> parts = new ArrayList<>();
    for (FactKind<MetricPoint> signal : List.of(FactKind.LOAD, FactKind.LATENCY)) {
      List<MetricPoint> points = new ArrayList<>();
      MetricPoint before = timeline.before(signal, from);
      if (before != null && endOf(before).isAfter(from)) {
        points.add(before);
      }
      points.addAll(timeline.between(signal, from, to));
      if (points.isEmpty()) {
        continue;
      }
      MetricPoint after = timeline.from(signal, to);
      MetricPoint newest = after == null ? points.get(points.size() - 1) : null;
      if (after != null && follows(points.get(points.size() - 1), after)) {
        points.add(after);
      }
      parts.addAll(ofOneSignal(points, high(timeline, run, points), newest, complete));
    }
    return joined(parts).stream()
        .filter(stretch -> !stretch.last.getTime().isBefore(from) && stretch.start().isBefore(to))
        .toList();
  }

  public static Instant endOf(MetricPoint point) {
    return point.getTime().plusSeconds(point.getPeriodSeconds());
  }

  /** Judges each bucket by the policy in force when it began. */
  private static boolean[] high(Timeline timeline, @Nullable Run run, List<MetricPoint> points) {
    Instant first = points.get(0).getTime();
    Instant last = points.get(points.size() - 1).getTime();
    List<Fact> changes = timeline.facts().between(FactKind.POLICY, first, last.plusMillis(1));
    FleetPolicy inForce = timeline.policyAt(first);
    boolean[] high = new boolean[points.size()];
    int next = 0;
    for (int i = 0; i < high.length; i++) {
      MetricPoint point = points.get(i);
      while (next < changes.size() && !changes.get(next).getTime().isAfter(point.getTime())) {
        inForce = FactKind.POLICY.of(changes.get(next++));
      }
      high[i] = new Policy(inForce, run).isHigh(point);
    }
    return high;
  }

  private static List<Stretch> ofOneSignal(
      List<MetricPoint> points, boolean[] high, @Nullable MetricPoint newest, Instant complete) {
    List<Stretch> stretches = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < high.length; i++) {
      MetricPoint point = points.get(i);
      if (!high[i]) {
        first = i + 1;
      } else if (i + 1 == high.length || !high[i + 1] || !follows(point, points.get(i + 1))) {
        boolean open = point.equals(newest) && complete.isBefore(missingAt(point));
        stretches.add(new Stretch(points.get(first), point, endOf(point), open));
        first = i + 1;
      }
    }
    return stretches;
  }

  /** Joins load's stretches with latency's where they touch. */
  private static List<Stretch> joined(List<Stretch> parts) {
    parts.sort(
        Comparator.comparing(Stretch::start)
            .thenComparing(stretch -> stretch.first.getSignal() != Signal.LOAD));
    List<Stretch> joined = new ArrayList<>();
    for (Stretch part : parts) {
      int top = joined.size() - 1;
      if (top < 0 || part.start().isAfter(joined.get(top).end)) {
        joined.add(part);
      } else {
        Stretch head = joined.get(top);
        MetricPoint last = part.last.getTime().isAfter(head.last.getTime()) ? part.last : head.last;
        joined.set(
            top,
            new Stretch(
                head.first, last, Instants.max(head.end, part.end), head.open || part.open));
      }
    }
    return joined;
  }

  /** Scrape times jitter, so only a gap with room for a whole bucket is a break. */
  private static boolean follows(MetricPoint earlier, MetricPoint later) {
    return later.getTime().isBefore(missingAt(earlier));
  }

  private static Instant missingAt(MetricPoint point) {
    return endOf(point).plusSeconds(point.getPeriodSeconds());
  }
}
