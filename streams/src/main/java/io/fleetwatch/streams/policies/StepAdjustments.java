package io.fleetwatch.streams.policies;

import java.util.List;
import java.util.Optional;

/**
 * A step policy's answer to how far the metric is beyond its alarm's threshold.
 *
 * @param leastChange for a percentage, the fewest replicas that it moves by
 */
public record StepAdjustments(Unit unit, List<Interval> intervals, int leastChange)
    implements ModelledAws.Action {

  /** What an interval's amount is. */
  public enum Unit {
    CHANGE,
    PERCENT,
    EXACT
  }

  /** Its bounds are relative to the threshold, and infinite where there is none. */
  public record Interval(double lower, double upper, int amount) {
    /** The bound that is nearer to the threshold belongs to the interval. */
    boolean holds(double excess, boolean above) {
      return above ? excess >= lower && excess < upper : excess > lower && excess <= upper;
    }
  }

  /** How far over the threshold the first interval that adds replicas begins. */
  public Optional<Double> firstRise() {
    return intervals.stream()
        .filter(interval -> interval.amount() > 0 && interval.upper() > 0)
        .map(interval -> Math.max(0, interval.lower()))
        .min(Double::compare);
  }

  /** The count that it asks for, which is the capacity itself if no interval holds. */
  double countFor(int capacity, double excess, boolean above) {
    for (Interval interval : intervals) {
      if (interval.holds(excess, above)) {
        int amount = interval.amount();
        return switch (unit) {
          case EXACT -> amount;
          case CHANGE -> (double) capacity + amount;
          case PERCENT -> capacity + Math.signum(amount) * share(capacity, Math.abs(amount));
        };
      }
    }
    return capacity;
  }

  /** AWS rounds towards none, but never to none. */
  private double share(int capacity, int percent) {
    return Math.max(Math.max(1, leastChange), Math.floor((double) capacity * percent / 100));
  }
}
