package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.aws.FleetApi.Method;
import io.fleetwatch.producers.fleets.aws.FleetApi.Step;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatch.model.ComparisonOperator;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;
import software.amazon.awssdk.services.cloudwatch.model.StateValue;

/**
 * An alarm that makes a policy add capacity, as a signal that is too high above a threshold. An
 * alarm on something running out, such as free memory, is turned upside down to fit.
 *
 * @param adding the policy's steps that can add, nearest to the alarm's threshold first
 */
record ScaleOutAlarm(
    FleetApi.Policy policy, MetricAlarm alarm, MetricQuery signal, List<Step> adding) {
  /** The metrics that SageMaker publishes when requests find no capacity at all. */
  private static final Set<String> FROM_ZERO =
      Set.of("NoCapacityInvocationFailures", "HasBacklogWithoutCapacity");

  /**
   * A fleet's alarms that add capacity. The first is its main one: target tracking's, or else the
   * one that takes longest, and one that only wakes the fleet from zero last.
   */
  static List<ScaleOutAlarm> all(List<FleetApi.Policy> policies, List<MetricAlarm> alarms) {
    return policies.stream()
        .flatMap(
            policy ->
                alarms.stream()
                    .filter(alarm -> policy.alarms().contains(alarm.alarmName()))
                    .flatMap(alarm -> of(policy, alarm)))
        .sorted(
            Comparator.comparing(ScaleOutAlarm::wakesFromZero)
                .thenComparing(alarm -> alarm.policy.method() != Method.TRACKS_TARGET)
                .thenComparing(
                    alarm -> -alarm.alarm.evaluationPeriods() * alarm.signal.periodSeconds())
                .thenComparing(alarm -> alarm.policy.name())
                .thenComparing(alarm -> alarm.ruleAt(null).getThreshold())
                .thenComparing(ScaleOutAlarm::name))
        .toList();
  }

  String name() {
    return alarm.alarmName();
  }

  boolean wakesFromZero() {
    return signal.parts().stream()
        .anyMatch(
            part ->
                part.metricStat() != null
                    && FROM_ZERO.contains(part.metricStat().metric().metricName()));
  }

  boolean isFiring() {
    return alarm.stateValue() == StateValue.ALARM;
  }

  /** Why it would set nothing off, if it would not. */
  Optional<String> switchedOff() {
    if (!policy.enabled()) {
      return Optional.of("Policy %s is disabled".formatted(policy.name()));
    }
    return Boolean.FALSE.equals(alarm.actionsEnabled())
        ? Optional.of("Alarm %s has its actions disabled (ActionsEnabled)".formatted(name()))
        : Optional.empty();
  }

  /** The alarm as a rule, with the threshold of the first step that adds to this desired count. */
  ScaleOutRule ruleAt(@Nullable Integer desired) {
    double beyond = Math.max(0, firstStepThatAdds(desired).map(Step::lower).orElse(0.0));
    ComparisonOperator comparison = alarm.comparisonOperator();
    Integer datapoints = alarm.datapointsToAlarm();
    return ScaleOutRule.newBuilder()
        .setName(name())
        .setPolicy(policy.name())
        .setMetric(signal.name())
        .setThreshold(Math.signum(signal.scale()) * alarm.threshold() + beyond)
        // A step's bound that is nearer to the threshold belongs to the step.
        .setThresholdInclusive(
            beyond > 0
                || comparison == ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD
                || comparison == ComparisonOperator.LESS_THAN_OR_EQUAL_TO_THRESHOLD)
        .setAlarmPeriodSeconds(signal.periodSeconds())
        .setAlarmEvaluationSeconds(signal.periodSeconds() * alarm.evaluationPeriods())
        .setAlarmDatapoints(alarm.evaluationPeriods().equals(datapoints) ? null : datapoints)
        .build();
  }

  /** If no step sets a higher count, load in the last step is more than the policy can meet. */
  private Optional<Step> firstStepThatAdds(@Nullable Integer desired) {
    if (policy.method() != Method.SETS || desired == null) {
      return adding.stream().findFirst();
    }
    return adding.stream()
        .filter(step -> step.adjustment() > desired)
        .findFirst()
        .or(() -> Optional.of(adding.get(adding.size() - 1)));
  }

  private static Stream<ScaleOutAlarm> of(FleetApi.Policy policy, MetricAlarm alarm) {
    ComparisonOperator comparison = alarm.comparisonOperator();
    boolean high =
        comparison == ComparisonOperator.GREATER_THAN_THRESHOLD
            || comparison == ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD;
    boolean low =
        comparison == ComparisonOperator.LESS_THAN_THRESHOLD
            || comparison == ComparisonOperator.LESS_THAN_OR_EQUAL_TO_THRESHOLD;
    List<Step> adding =
        policy.steps().stream()
            .map(step -> high ? step : new Step(-step.upper(), -step.lower(), step.adjustment()))
            // A policy may have steps on both sides, for two alarms.
            .filter(step -> step.upper() > 0 && step.adjustment() > 0)
            .sorted(Comparator.comparingDouble(Step::lower))
            .toList();
    // Only a step that adds shows that a low alarm is not the scale-in alarm.
    boolean scalesOut =
        high
            ? !adding.isEmpty() || policy.method() == Method.TRACKS_TARGET
            : low && !adding.isEmpty() && policy.method() == Method.ADJUSTS;
    if (!scalesOut || alarm.threshold() == null || alarm.evaluationPeriods() == null) {
      return Stream.empty();
    }
    return MetricQuery.of(alarm).stream()
        .map(signal -> new ScaleOutAlarm(policy, alarm, high ? signal : signal.negated(), adding));
  }
}
