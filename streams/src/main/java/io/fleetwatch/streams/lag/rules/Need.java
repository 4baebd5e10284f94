package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one bucket says of how many replicas a fleet needs. Load is taken to spread evenly.
 *
 * @param replicas the fewest that keep its signal within the threshold, or null if it can't say
 * @param judged whether it is held to anything that could open an episode
 */
public record Need(
    Signal signal, Instant start, Instant end, @Nullable Integer replicas, boolean judged) {
  public static final Duration LONGEST_GAP = BucketReadings.LONGEST_GAP;

  /** Lets a sum that only rounding puts over the threshold stay within it. */
  private static final double ROUNDING = 1e-9;

  /** The buckets that bear on {@code [from, to)}, for each signal and rule, in order of time. */
  public static Map<String, List<Need>> bySeries(Timeline timeline, Instant from, Instant to) {
    Instant earliest = from.minus(LONGEST_GAP);
    NavigableMap<Instant, RunWindow> runs = new TreeMap<>();
    RunWindow.between(timeline, earliest, to).forEach(run -> runs.put(run.start(), run));
    Map<String, List<Need>> series = new TreeMap<>();
    for (FactKind<MetricPoint> signal : FactKind.SIGNALS) {
      for (MetricPoint point : timeline.between(signal, earliest, to)) {
        Instant time = point.getTime();
        Map.Entry<Instant, RunWindow> latest = runs.floorEntry(time);
        Run run =
            latest != null && latest.getValue().end().isAfter(time)
                ? latest.getValue().run()
                : null;
        Policy policy = new Policy(timeline.policyAt(time), run);
        CapacityPoll poll = timeline.before(FactKind.POLL, time.plusMillis(1));
        boolean watched = poll != null && !poll.getTime().plus(Polls.LONGEST_GAP).isBefore(time);
        Condition condition = policy.conditionOf(point);
        if (condition != null) {
          BucketReading reading = BucketReading.of(point, condition, policy, watched ? poll : null);
          series
              .computeIfAbsent(reading.series(), unused -> new ArrayList<>())
              .add(of(reading, policy, watched ? poll : null));
        }
      }
    }
    return series;
  }

  private static Need of(BucketReading reading, Policy policy, @Nullable CapacityPoll poll) {
    Signal signal = reading.point().getSignal();
    double value = reading.point().getValue();
    Integer desired = sharers(poll, true);
    Integer serving = sharers(poll, false);
    Condition condition = reading.condition();
    Integer replicas = null;
    if (signal == Signal.DEMAND) {
      replicas = replicasFor(value, policy.load());
      if (Objects.equals(serving, 0)) {
        replicas = reading.overloaded() ? Math.max(1, requireNonNullElse(replicas, 1)) : 0;
      }
    } else if (signal != Signal.LATENCY) {
      Integer sharers = sharers(poll, condition.countsDesired());
      if (sharers != null && sharers > 0) {
        replicas = replicasFor(value * sharers, condition);
      } else if (Objects.equals(desired, 0)) {
        replicas = reading.overloaded() ? 1 : 0;
      }
    }
    // Demand opens an episode only at zero.
    boolean judged = signal != Signal.DEMAND || Objects.equals(serving, 0);
    return new Need(signal, reading.start(), reading.end(), replicas, judged);
  }

  /** The count that load is averaged over. The desired count stands in for one that is unknown. */
  public static @Nullable Integer sharers(@Nullable CapacityPoll poll, boolean countsDesired) {
    if (poll == null) {
      return null;
    }
    return countsDesired || poll.getCurrent() == null ? poll.getDesired() : poll.getCurrent();
  }

  private static @Nullable Integer replicasFor(double total, @Nullable Condition condition) {
    return condition == null || condition.threshold() <= 0
        ? null
        : replicasFor(total, condition.threshold(), condition.inclusive());
  }

  /** The fewest replicas that keep a total within a positive threshold for each. */
  public static int replicasFor(double total, double threshold, boolean inclusive) {
    double exact = total / threshold;
    if (exact <= 0) {
      return 0;
    }
    return (int)
        Math.max(1, inclusive ? Math.floor(exact + ROUNDING) + 1 : Math.ceil(exact - ROUNDING));
  }
}
