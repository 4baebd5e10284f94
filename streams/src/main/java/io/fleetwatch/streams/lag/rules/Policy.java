package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.streams.study.StudyLimits;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The thresholds and limits at one moment: the run's where it states them, else the fleet's. */
public record Policy(@Nullable FleetPolicy fleet, @Nullable Run run) {
  private static final Duration USUAL_AVAILABILITY_LIMIT = Duration.ofMinutes(15);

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

  /** The limit on decision lag of the main rule. */
  public double limitSeconds() {
    return limitSeconds(alarm());
  }

  public Duration availabilityLimit() {
    Double seconds = stated(FleetPolicy::getMaxAvailabilityLagSeconds);
    return seconds == null
        ? USUAL_AVAILABILITY_LIMIT
        : Duration.ofMillis(Math.round(seconds * 1000));
  }

  public Platform platform() {
    return requireNonNullElse(stated(FleetPolicy::getPlatform), Platform.OTHER);
  }

  /** Whether a bucket is over its threshold, whatever the counts were. */
  public boolean isHigh(MetricPoint point) {
    Condition condition = conditionOf(point);
    return condition != null && condition.isExceededBy(point.getValue());
  }

  /** Whether the policy asked for this. An external scaler's calls are logged as a user's. */
  public boolean isBehind(Activity activity) {
    return activity.getTrigger() == Trigger.POLICY
        || (activity.getTrigger() == Trigger.OTHER && hasExternalScaler());
  }

  private boolean hasExternalScaler() {
    Boolean ofRun = run == null ? null : run.getExternalScaler();
    return requireNonNullElse(ofRun, stating(p -> p.getExternalScaler() ? p : null) != null);
  }

  List<ScaleOutRule> furtherRules() {
    FleetPolicy policy = stating(p -> p.getFurtherRules().isEmpty() ? null : p);
    return policy == null ? List.of() : policy.getFurtherRules();
  }

  int cooldownSeconds() {
    return requireNonNullElse(stated(FleetPolicy::getCooldownSeconds), 0);
  }

  /** What a bucket is held to, if anything. */
  @Nullable Condition conditionOf(MetricPoint point) {
    return switch (point.getSignal()) {
      case LOAD -> load();
      case LATENCY -> plain(sloSeconds());
      case DEMAND -> plain(requireNonNullElse(stated(FleetPolicy::getWakeThreshold), 0.0));
      case FURTHER_LOAD -> further(point.getRule());
      case OTHER -> null;
    };
  }

  @Nullable Condition load() {
    FleetPolicy policy = stating(FleetPolicy::getLoadThreshold);
    boolean countsDesired = policy != null && policy.getLoadCountsDesired();
    if (run != null && run.getLoadThreshold() != null) {
      return rule(null, run.getLoadThreshold(), false, countsDesired, alarm());
    }
    return policy == null
        ? null
        : rule(
            null,
            requireNonNull(policy.getLoadThreshold()),
            policy.getThresholdInclusive(),
            countsDesired,
            alarm());
  }

  /** The main rule's timing, for an onset that no threshold shows. */
  Condition timing() {
    return rule(null, Double.POSITIVE_INFINITY, false, false, alarm());
  }

  private @Nullable Condition further(@Nullable String name) {
    for (ScaleOutRule rule : furtherRules()) {
      if (rule.getName().equals(name)) {
        return rule(
            rule.getPolicy(),
            rule.getThreshold(),
            rule.getThresholdInclusive(),
            rule.getLoadCountsDesired(),
            Condition.Alarm.of(
                rule.getAlarmEvaluationSeconds(),
                rule.getAlarmPeriodSeconds(),
                rule.getAlarmDatapoints()));
      }
    }
    return null;
  }

  private Condition rule(
      @Nullable String name,
      double threshold,
      boolean inclusive,
      boolean countsDesired,
      Condition.@Nullable Alarm alarm) {
    return new Condition(
        name,
        threshold,
        inclusive,
        countsDesired,
        alarm,
        stabilizationSeconds(),
        limitSeconds(alarm));
  }

  /** A signal that the policy does not evaluate itself, and that gets the main rule's limit. */
  private @Nullable Condition plain(@Nullable Double threshold) {
    return threshold == null
        ? null
        : new Condition(null, threshold, false, false, null, 0, limitSeconds());
  }

  private Condition.@Nullable Alarm alarm() {
    FleetPolicy policy = stating(FleetPolicy::getAlarmEvaluationSeconds);
    return policy == null
        ? null
        : Condition.Alarm.of(
            policy.getAlarmEvaluationSeconds(),
            policy.getAlarmPeriodSeconds(),
            policy.getAlarmDatapoints());
  }

  private int stabilizationSeconds() {
    return requireNonNullElse(stated(FleetPolicy::getStabilizationSeconds), 0);
  }

  private double limitSeconds(Condition.@Nullable Alarm alarm) {
    Double configured = stated(FleetPolicy::getMaxDecisionLagSeconds);
    if (configured != null) {
      return configured;
    }
    if (alarm != null) {
      return alarm.limitSeconds();
    }
    return run != null && run.getMaxLagSeconds() != null
        ? run.getMaxLagSeconds()
        : StudyLimits.DEFAULT_MAX_LAG_SECONDS + stabilizationSeconds();
  }

  private <T> @Nullable T stated(Function<FleetPolicy, T> field) {
    FleetPolicy policy = stating(field);
    return policy == null ? null : field.apply(policy);
  }

  private @Nullable FleetPolicy stating(Function<FleetPolicy, ? extends @Nullable Object> field) {
    FleetPolicy recorded = run == null ? null : run.getPolicy();
    if (recorded != null && field.apply(recorded) != null) {
      return recorded;
    }
    return fleet != null && field.apply(fleet) != null ? fleet : null;
  }
}
