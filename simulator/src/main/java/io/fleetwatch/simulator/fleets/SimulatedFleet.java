package io.fleetwatch.simulator.fleets;

import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Logged;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Transition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The script of a SageMaker endpoint with one variant, which starts on one instance.
 *
 * @param metrics by name; the alarm's is one of them
 * @param updatedAt until when the endpoint is being updated
 */
public record SimulatedFleet(
    String endpoint,
    Policy policy,
    Map<String, Curve> metrics,
    List<Change> changes,
    Instant updatedAt)
    implements AccountFleet {
  public SimulatedFleet(
      String endpoint, Policy policy, Map<String, Curve> metrics, List<Change> changes) {
    this(endpoint, policy, metrics, changes, Instant.MIN);
  }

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

  @Override
  public String resource() {
    return "endpoint/" + endpoint + "/variant/" + VARIANT;
  }

  /** Its alarm fires a second before its policy asks, and clears when the capacity arrives. */
  @Override
  public FleetSnapshot at(Instant now) {
    String alarm = "TargetTracking-" + resource() + "-AlarmHigh-" + policy.name();
    int periods = policy.evaluationPeriods();
    ScalingPolicy tracking =
        new ScalingPolicy(
            policy.name(),
            new Alarm(
                alarm,
                policy.metric(),
                "Average",
                policy.periodSeconds(),
                periods,
                periods,
                policy.threshold(),
                true),
            List.of(),
            300);
    List<Logged> activities = new ArrayList<>();
    List<Transition> transitions = new ArrayList<>();
    for (Change change :
        changes.stream().sorted(Comparator.comparing(Change::asked).reversed()).toList()) {
      if (!change.asked().isAfter(now)) {
        boolean done = !change.available().isAfter(now);
        activities.add(
            new Logged(
                endpoint + "-" + change.asked().toEpochMilli(),
                change.asked(),
                done ? change.available() : null,
                "Setting desired instance count to " + change.desired() + ".",
                tracking.cause(),
                done ? "Successful" : "InProgress",
                ""));
        if (done) {
          transitions.add(new Transition(alarm, change.available(), false));
        }
        transitions.add(new Transition(alarm, change.asked().minusSeconds(1), true));
      }
    }
    List<String> instances =
        IntStream.range(0, latest(now, Change::available)).mapToObj(i -> "i-" + i).toList();
    return new FleetSnapshot(
        latest(now, Change::asked),
        instances,
        1,
        MAX_CAPACITY,
        false,
        now.isBefore(updatedAt),
        List.of(tracking),
        activities,
        transitions);
  }

  @Override
  public double metric(String name, Instant bucket, Instant now) {
    return metrics.getOrDefault(name, any -> Double.NaN).at(bucket);
  }

  private int latest(Instant now, Function<Change, Instant> time) {
    return changes.stream()
        .filter(change -> !time.apply(change).isAfter(now))
        .max(Comparator.comparing(time))
        .map(Change::desired)
        .orElse(1);
  }
}
