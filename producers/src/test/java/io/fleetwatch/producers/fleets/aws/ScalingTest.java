package io.fleetwatch.producers.fleets.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.aws.FleetApi.Method;
import io.fleetwatch.producers.fleets.aws.FleetApi.Policy;
import io.fleetwatch.producers.fleets.aws.FleetApi.Step;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;

class ScalingTest {
  private static final List<MetricAlarm> ALARMS =
      List.of(
          alarm("low", "LessThanThreshold", 63, 15),
          alarm("high", "GreaterThanThreshold", 70, 3),
          alarm("queue", "GreaterThanThreshold", 50, 5).toBuilder().datapointsToAlarm(2).build(),
          alarm("muted", "GreaterThanThreshold", 90, 3).toBuilder().actionsEnabled(false).build(),
          alarm("HasBacklogWithoutCapacity", "GreaterThanOrEqualToThreshold", 1, 5),
          alarm("free", "LessThanOrEqualToThreshold", 20, 2));
  private static final Policy TRACKING =
      new Policy("track", Method.TRACKS_TARGET, List.of(), List.of("low", "high"), 300, true);
  private static final Policy FROM_ZERO =
      steps("from-zero", Method.ADJUSTS, "HasBacklogWithoutCapacity", Step.of(0.0, null, 1));
  private static final Policy MUTED =
      steps("muted", Method.ADJUSTS, "muted", Step.of(0.0, null, 1));

  @Test
  void targetTrackingsHighAlarmComesFirstAndEveryOtherFollows() {
    FleetPolicy policy =
        scaling(FROM_ZERO, steps("queue", Method.ADJUSTS, "queue", Step.of(0.0, null, 2)), TRACKING)
            .policyAt(1);

    assertThat(policy)
        .extracting(
            FleetPolicy::getName,
            FleetPolicy::getLoadThreshold,
            FleetPolicy::getThresholdInclusive,
            FleetPolicy::getAlarmEvaluationSeconds,
            FleetPolicy::getCooldownSeconds)
        .containsExactly("track", 70.0, false, 180, 300);
    assertThat(policy.getFurtherRules())
        .extracting(
            ScaleOutRule::getPolicy,
            ScaleOutRule::getThreshold,
            ScaleOutRule::getAlarmEvaluationSeconds,
            ScaleOutRule::getAlarmDatapoints)
        .containsExactly(tuple("queue", 50.0, 300, 2), tuple("from-zero", 1.0, 300, null));
  }

  @Test
  void aNamedPolicyIsFollowedInstead() {
    assertThat(scaling("from-zero", null, null, FROM_ZERO, TRACKING).policyAt(1))
        .extracting(
            FleetPolicy::getName,
            FleetPolicy::getLoadThreshold,
            FleetPolicy::getThresholdInclusive,
            FleetPolicy::getFurtherRules)
        .containsExactly("from-zero", 1.0, true, List.of());
  }

  @Test
  void anAlarmThatRemovesCapacityIsNoSignal() {
    Policy shrink = steps("shrink", Method.ADJUSTS, "high", Step.of(0.0, null, -1));
    Policy backToOne = steps("to-one", Method.SETS, "low", Step.of(null, 0.0, 1));
    Policy bothWays =
        steps("both", Method.ADJUSTS, "low", Step.of(null, 0.0, -1), Step.of(0.0, null, 1));

    assertThat(scaling(shrink, backToOne, bothWays).loads()).isEmpty();
  }

  @Test
  void anAlarmOnSomethingRunningOutIsTurnedUpsideDown() {
    Policy grow =
        steps("grow", Method.ADJUSTS, "free", Step.of(-5.0, 0.0, 0), Step.of(null, -5.0, 2));

    assertThat(scaling(grow))
        .extracting(s -> s.loads().get(0).query().scale(), s -> s.policyAt(1).getLoadThreshold())
        .containsExactly(-1.0, -15.0);
    assertThat(scaling(null, 30.0, null, grow).policyAt(1).getLoadThreshold()).isEqualTo(-30);
  }

  @Test
  void aStepThatSetsACountAddsOnlyBelowThatCount() {
    Scaling scaling =
        scaling(steps("set", Method.SETS, "high", Step.of(10.0, null, 6), Step.of(0.0, 10.0, 3)));

    assertThat(List.of(1, 3, 6))
        .map(scaling::policyAt)
        .extracting(FleetPolicy::getLoadThreshold, FleetPolicy::getThresholdInclusive)
        .containsExactly(tuple(70.0, false), tuple(80.0, true), tuple(80.0, true));
  }

  @Test
  void anAlarmThatIsSwitchedOffIsFollowedOnlyIfNoOtherDoesItsJob() {
    assertThat(scaling(MUTED, TRACKING).followed())
        .map(ScaleOutAlarm::name)
        .containsExactly("high");
    assertThat(scaling(MUTED, FROM_ZERO).followed())
        .map(ScaleOutAlarm::name)
        .containsExactly("muted", "HasBacklogWithoutCapacity");
  }

  @Test
  void aConfiguredSignalKeepsTheAlarmsEvaluationTime() {
    CloudWatchMetric queue =
        new CloudWatchMetric("App", "Queue", Map.of(), "Maximum", Duration.ofSeconds(10), 1);

    assertThat(scaling(null, 5.0, queue, TRACKING).policyAt(1))
        .extracting(
            FleetPolicy::getLoadMetric,
            FleetPolicy::getLoadThreshold,
            FleetPolicy::getAlarmEvaluationSeconds)
        .containsExactly("Queue (Maximum, 10 s)", 5.0, 180);
  }

  private static Policy steps(String name, Method method, String alarm, Step... steps) {
    return new Policy(name, method, List.of(steps), List.of(alarm), 60, true);
  }

  private static Scaling scaling(Policy... policies) {
    return scaling(null, null, null, policies);
  }

  private static Scaling scaling(
      String followed, Double threshold, CloudWatchMetric load, Policy... policies) {
    Duration minute = Duration.ofMinutes(1);
    FleetOptions options =
        new FleetOptions(
            minute, minute, minute, null, null, threshold, followed, null, null, false);
    return Scaling.of(
        new AwsFleetSettings(
            AwsResource.group("g"), AwsAccess.in("us-east-1"), options, load, null, null),
        new FleetApi.Limits(1, 8, null),
        List.of(policies),
        ALARMS);
  }

  private static MetricAlarm alarm(String name, String comparison, double threshold, int periods) {
    return MetricAlarm.builder()
        .alarmName(name)
        .namespace("App")
        .metricName(name)
        .statistic("Average")
        .period(60)
        .evaluationPeriods(periods)
        .comparisonOperator(comparison)
        .threshold(threshold)
        .build();
  }
}
