package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.streams.study.StudyLimits;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The thresholds and limits at one moment: the run's where it states them, else the fleet's. */
public record Policy(@Nullable FleetPolicy fleet, @Nullable Run run) {
  /** What an alarm needs beyond its evaluation time: the metric's delivery and the action. */
  private static final int ALARM_ALLOWANCE_SECONDS = 60;

  public @Nullable String name() {
    return stated(FleetPolicy::getName);
  }

  public @Nullable Integer maxCapacity() {
    return stated(FleetPolicy::getMaxCapacity);
  }

  public @Nullable Double sloSeconds() {
    return run != null && run.getSloSeconds() != null
        ? run.getSloSeconds()
        : stated(FleetPolicy::getSloSeconds);
  }

  public double limitSeconds() {
    Double configured = stated(FleetPolicy::getMaxDecisionLagSeconds);
    if (configured != null) {
      return configured;
    }
    Integer evaluation = stated(FleetPolicy::getAlarmEvaluationSeconds);
    if (evaluation != null) {
      return (double) evaluation + ALARM_ALLOWANCE_SECONDS;
    }
    return run != null && run.getMaxLagSeconds() != null
        ? run.getMaxLagSeconds()
        : StudyLimits.DEFAULT_MAX_LAG_SECONDS;
  }

  public boolean isHigh(MetricPoint point) {
    double value = point.getValue();
    if (point.getSignal() == Signal.LATENCY) {
      Double slo = sloSeconds();
      return slo != null && value > slo;
    }
    if (run != null && run.getLoadThreshold() != null) {
      return value > run.getLoadThreshold();
    }
    FleetPolicy policy = stating(FleetPolicy::getLoadThreshold);
    if (policy == null) {
      return false;
    }
    double threshold = requireNonNull(policy.getLoadThreshold());
    return policy.getThresholdInclusive() ? value >= threshold : value > threshold;
  }

  private <T> @Nullable T stated(Function<FleetPolicy, T> field) {
    FleetPolicy policy = stating(field);
    return policy == null ? null : field.apply(policy);
  }

  private @Nullable FleetPolicy stating(Function<FleetPolicy, ?> field) {
    FleetPolicy recorded = run == null ? null : run.getPolicy();
    if (recorded != null && field.apply(recorded) != null) {
      return recorded;
    }
    return fleet != null && field.apply(fleet) != null ? fleet : null;
  }
}
