package io.fleetwatch.simulator.fleets;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The script of a SageMaker endpoint with one variant, which starts on one instance.
 *
 * @param metrics by name; the alarm's is one of them
 */
public record SimulatedFleet(
    String endpoint, Policy policy, Map<String, Curve> metrics, List<Change> changes) {

  public static final String VARIANT = "AllTraffic";
  public static final int MAX_CAPACITY = 8;

  /** A target-tracking policy and its scale-out alarm. */
  public record Policy(
      String name, String metric, int periodSeconds, int evaluationPeriods, double threshold) {}

  /** The policy asks for a count, and in time that many are in service. */
  public record Change(Instant asked, int desired, Instant available) {}

  /** A metric's value for the bucket that starts at a time, or NaN while it has none. */
  public interface Curve {
    double at(Instant bucket);

    /** High for the buckets that start in {@code [from, until)}, with a ripple of 4%. */
    static Curve bump(double low, double high, Instant from, Instant until) {
      return bucket ->
          (bucket.isBefore(from) || !bucket.isBefore(until) ? low : high)
              * (1 + 0.04 * Math.sin((double) bucket.getEpochSecond()));
    }
  }

  public String resource() {
    return "endpoint/" + endpoint + "/variant/" + VARIANT;
  }

  /** Named, as target tracking's alarms are, for the resource. */
  public String alarm() {
    return "TargetTracking-" + resource() + "-AlarmHigh-" + policy.name();
  }

  public int desired(Instant now) {
    return latest(now, Change::asked);
  }

  public int current(Instant now) {
    return latest(now, Change::available);
  }

  /** Newest first. */
  public List<Change> askedBy(Instant now) {
    return changes.stream()
        .filter(change -> !change.asked().isAfter(now))
        .sorted(Comparator.comparing(Change::asked).reversed())
        .toList();
  }

  private int latest(Instant now, Function<Change, Instant> time) {
    return changes.stream()
        .filter(change -> !time.apply(change).isAfter(now))
        .max(Comparator.comparing(time))
        .map(Change::desired)
        .orElse(1);
  }
}
