package io.fleetwatch.producers.fleets.aws;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.services.cloudwatch.model.ComparisonOperator;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;

/**
 * The alarm that makes a policy add capacity, as a load signal that is too high above a threshold.
 * An alarm on something running out, such as free memory, is turned upside down to fit.
 */
record ScaleOutAlarm(
    FleetApi.Policy policy,
    String name,
    MetricQuery signal,
    double threshold,
    boolean inclusive,
    int evaluationSeconds) {

  /**
   * Chooses among a fleet's alarms. Target tracking comes first, since step policies beside it
   * usually serve a corner such as scaling from zero. Then the alarm that takes longest, since its
   * limit accuses none of the others.
   */
  static Optional<ScaleOutAlarm> choose(List<FleetApi.Policy> policies, List<MetricAlarm> alarms) {
    return policies.stream()
        .flatMap(
            policy ->
                alarms.stream()
                    .filter(alarm -> policy.alarms().contains(alarm.alarmName()))
                    .flatMap(alarm -> of(policy, alarm)))
        .min(
            Comparator.comparing((ScaleOutAlarm alarm) -> !alarm.policy.tracksTarget())
                .thenComparing(alarm -> -alarm.evaluationSeconds)
                .thenComparing(alarm -> alarm.policy.name())
                .thenComparing(ScaleOutAlarm::threshold)
                .thenComparing(ScaleOutAlarm::name));
  }

  private static Stream<ScaleOutAlarm> of(FleetApi.Policy policy, MetricAlarm alarm) {
    ComparisonOperator comparison = alarm.comparisonOperator();
    boolean atLeast = comparison == ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD;
    boolean atMost = comparison == ComparisonOperator.LESS_THAN_OR_EQUAL_TO_THRESHOLD;
    boolean high = atLeast || comparison == ComparisonOperator.GREATER_THAN_THRESHOLD;
    boolean low = atMost || comparison == ComparisonOperator.LESS_THAN_THRESHOLD;
    // Only a step that adds shows that a low alarm is not the scale-in alarm.
    boolean adds = policy.adjustments().stream().anyMatch(adjustment -> adjustment > 0);
    boolean scalesOut = high ? adds || policy.tracksTarget() : low && adds && !policy.exact();
    if (!scalesOut || alarm.threshold() == null || alarm.evaluationPeriods() == null) {
      return Stream.empty();
    }
    return MetricQuery.of(alarm).stream()
        .map(
            signal ->
                new ScaleOutAlarm(
                    policy,
                    alarm.alarmName(),
                    high ? signal : signal.negated(),
                    high ? alarm.threshold() : -alarm.threshold(),
                    atLeast || atMost,
                    signal.periodSeconds() * alarm.evaluationPeriods()));
  }
}
