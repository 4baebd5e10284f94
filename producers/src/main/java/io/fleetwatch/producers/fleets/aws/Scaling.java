package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;

/**
 * How a fleet on AWS scales: what configuration says, and for the rest what AWS says.
 *
 * @param load its load signal, if it has one
 * @param alarm the name of its scale-out alarm, if it has one
 */
record Scaling(FleetPolicy policy, @Nullable MetricQuery load, @Nullable String alarm) {

  /** What is known without asking AWS. */
  static Scaling configured(AwsFleetSettings settings) {
    return of(settings, new FleetApi.Limits(null, null), List.of(), List.of());
  }

  static Scaling of(
      AwsFleetSettings settings,
      FleetApi.Limits limits,
      List<FleetApi.Policy> policies,
      List<MetricAlarm> alarms) {
    FleetOptions options = settings.options();
    List<FleetApi.Policy> followed =
        policies.stream()
            .filter(p -> options.policy() == null || options.policy().equals(p.name()))
            .toList();
    ScaleOutAlarm alarm = ScaleOutAlarm.choose(followed, alarms).orElse(null);
    MetricQuery load = settings.load() == null ? null : MetricQuery.of(settings.load());
    FleetPolicy.Builder policy =
        options.configuredPolicy().setMinCapacity(limits.min()).setMaxCapacity(limits.max());
    if (alarm == null) {
      policy.setName(
          followed.stream().map(FleetApi.Policy::name).sorted().findFirst().orElse(null));
    } else {
      policy.setName(alarm.policy().name()).setAlarmEvaluationSeconds(alarm.evaluationSeconds());
      if (load == null) {
        load = alarm.signal();
        Double own = options.loadThreshold();
        policy
            .setLoadThreshold(own == null ? alarm.threshold() : own * Math.signum(load.scale()))
            .setThresholdInclusive(own == null && alarm.inclusive());
      }
    }
    policy.setLoadMetric(load == null ? null : load.name());
    return new Scaling(policy.build(), load, alarm == null ? null : alarm.name());
  }
}
