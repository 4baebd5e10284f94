package io.fleetwatch.streams.policies;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * AWS's policies on one fleet. Each CloudWatch alarm on the load per replica sets off an action.
 */
public record ModelledAws(int min, int max, List<Rule> rules) implements ScalingModel {
  public static final Duration USUAL_COOLDOWN = Duration.ofMinutes(5);

  /**
   * In alarm while so many of its last datapoints are beyond the threshold.
   *
   * @param above whether it watches for high values, rather than low ones
   */
  public record Watch(
      double threshold,
      boolean above,
      boolean inclusive,
      Duration period,
      int periods,
      int datapoints) {
    boolean isBreachedBy(double value) {
      return value == threshold ? inclusive : value > threshold == above;
    }
  }

  /** What a policy asks for. */
  public sealed interface Action permits Tracking, StepAdjustments {}

  /** As many replicas as bring the load on each to the target. */
  public record Tracking(double target) implements Action {}

  /**
   * An alarm and what it sets off.
   *
   * @param warmsUp whether the wait is EC2's warm-up, which runs from the launch and also holds
   *     back a scale-in. A cooldown runs from when the replicas are in service.
   */
  public record Rule(Watch alarm, Action action, Duration cooldown, boolean warmsUp) {}

  /** The alarms that AWS makes for a target: high for 3 periods, and low for 15 minutes. */
  public record TargetAlarms(Watch high, Watch low) {
    private static final Duration LOW_FOR = Duration.ofMinutes(15);

    public static TargetAlarms of(double target, Duration period, boolean ec2) {
      int lows = (int) Math.max(1, LOW_FOR.dividedBy(period));
      return new TargetAlarms(
          new Watch(target, true, false, period, 3, 3),
          new Watch(target * (ec2 ? 0.7 : 0.9), false, false, period, lows, lows));
    }
  }

  @Override
  public double threshold() {
    return rules.stream()
        .filter(rule -> rule.alarm().above())
        .flatMap(
            rule ->
                rule.action() instanceof StepAdjustments steps
                    ? steps.firstRise().stream().map(rise -> rule.alarm().threshold() + rise)
                    : Stream.of(rule.alarm().threshold()))
        .min(Double::compare)
        .orElse(Double.NaN);
  }

  /** CloudWatch takes an unknown time to deliver a datapoint and to evaluate it. */
  @Override
  public Duration timingSlack() {
    boolean fine = rules.stream().allMatch(rule -> rule.alarm().period().toMinutes() < 1);
    return Duration.ofMinutes(fine ? 1 : 3);
  }

  @Override
  public List<ControlLoop> loops(ModelledFleet fleet) {
    return List.of(new AwsController(this, fleet).loop());
  }
}
