package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.aws.FleetApi.Limits;
import io.fleetwatch.producers.fleets.aws.FleetApi.Policy;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;

/**
 * How a fleet on AWS scales: what configuration says, and for the rest what AWS says.
 *
 * @param policies all that it has
 * @param alarms the scale-out alarms of the policies that are followed, the main one first
 */
record Scaling(
    AwsFleetSettings settings, Limits limits, List<Policy> policies, List<ScaleOutAlarm> alarms) {
  /** The main rule, and as many further rules as a report may hold. */
  static final int MOST_ALARMS = 17;

  /** What is known without asking AWS. */
  static Scaling configured(AwsFleetSettings settings) {
    return of(settings, Limits.UNKNOWN, List.of(), List.of());
  }

  static Scaling read(AwsFleetSettings settings, FleetApi api, Descriptions round) {
    Limits limits = api.limits(round);
    List<Policy> policies = api.policies(round);
    return of(settings, limits, policies, round.alarmsOf(policies));
  }

  static Scaling of(
      AwsFleetSettings settings, Limits limits, List<Policy> policies, List<MetricAlarm> alarms) {
    return new Scaling(
        settings, limits, policies, ScaleOutAlarm.all(chosen(settings, policies), alarms));
  }

  /**
   * The alarms that the fleet is held to. One that is switched off is left out while another does
   * its job, from zero or above zero.
   */
  List<ScaleOutAlarm> followed() {
    Set<String> names = new HashSet<>();
    return alarms.stream()
        .filter(
            alarm ->
                alarm.switchedOff().isEmpty()
                    || alarms.stream()
                        .noneMatch(
                            other ->
                                other.switchedOff().isEmpty()
                                    && other.wakesFromZero() == alarm.wakesFromZero()))
        .filter(alarm -> names.add(alarm.name()))
        .limit(MOST_ALARMS)
        .toList();
  }

  /** The main load signal, if there is one, and then those of the further rules. */
  List<MetricSeries> loads() {
    List<ScaleOutAlarm> followed = followed();
    Stream<MetricQuery> main =
        settings.load() == null
            ? followed.stream().limit(1).map(ScaleOutAlarm::signal)
            : Stream.of(MetricQuery.of(settings.load()));
    return Stream.concat(
            main.map(query -> MetricSeries.of(Signal.LOAD, query)),
            followed.stream()
                .skip(1)
                .map(alarm -> new MetricSeries(Signal.FURTHER_LOAD, alarm.name(), alarm.signal())))
        .toList();
  }

  /** The policy in force at a desired count, on which steps that set a count depend. */
  FleetPolicy policyAt(@Nullable Integer desired) {
    FleetPolicy.Builder policy =
        settings
            .options()
            .configuredPolicy()
            .setPlatform(platform())
            .setMinCapacity(limits.min())
            .setMaxCapacity(limits.max());
    if (settings.load() != null) {
      policy.setLoadMetric(MetricQuery.of(settings.load()).name());
    }
    List<ScaleOutAlarm> followed = followed();
    if (followed.isEmpty()) {
      return policy
          .setName(
              chosen(settings, policies).stream()
                  .filter(Policy::enabled)
                  .map(Policy::name)
                  .sorted()
                  .findFirst()
                  .orElse(null))
          .build();
    }
    ScaleOutRule main = followed.get(0).ruleAt(desired);
    if (settings.load() == null) {
      Double own = settings.options().loadThreshold();
      policy
          .setLoadMetric(main.getMetric())
          .setLoadThreshold(
              own == null
                  ? main.getThreshold()
                  : own * Math.signum(followed.get(0).signal().scale()))
          .setThresholdInclusive(own == null && main.getThresholdInclusive());
    }
    int cooldown =
        followed.stream().mapToInt(alarm -> alarm.policy().cooldownSeconds()).max().orElseThrow();
    return policy
        .setName(main.getPolicy())
        .setAlarmEvaluationSeconds(main.getAlarmEvaluationSeconds())
        .setAlarmPeriodSeconds(main.getAlarmPeriodSeconds())
        .setAlarmDatapoints(main.getAlarmDatapoints())
        .setCooldownSeconds(cooldown == 0 ? null : cooldown)
        .setFurtherRules(followed.stream().skip(1).map(alarm -> alarm.ruleAt(desired)).toList())
        .build();
  }

  private Platform platform() {
    return switch (settings.resource().kind()) {
      case VARIANT, INFERENCE_COMPONENT -> Platform.SAGEMAKER;
      case ECS_SERVICE -> Platform.ECS;
      case AUTO_SCALING_GROUP -> Platform.EC2;
    };
  }

  private static List<Policy> chosen(AwsFleetSettings settings, List<Policy> policies) {
    String only = settings.options().policy();
    return policies.stream().filter(policy -> only == null || only.equals(policy.name())).toList();
  }
}
