package io.fleetwatch.producers.fleets.aws;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.aws.FleetApi.Policy;
import io.fleetwatch.schemas.fleets.FleetPolicy;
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
          alarm("backlog", "GreaterThanOrEqualToThreshold", 1, 5),
          alarm("free", "LessThanOrEqualToThreshold", 20, 2));
  private static final Policy TRACKING =
      new Policy("track", true, false, List.of(), List.of("low", "high"));
  private static final Policy FROM_ZERO =
      new Policy("from-zero", false, false, List.of(1), List.of("backlog"));

  @Test
  void targetTrackingsHighAlarmComesFirst() {
    assertThat(scaling(null, null, null, FROM_ZERO, TRACKING).policy())
        .extracting(
            FleetPolicy::getName,
            FleetPolicy::getLoadThreshold,
            FleetPolicy::getThresholdInclusive,
            FleetPolicy::getAlarmEvaluationSeconds)
        .containsExactly("track", 70.0, false, 180);
  }

  @Test
  void aNamedPolicyIsFollowedInstead() {
    assertThat(scaling("from-zero", null, null, FROM_ZERO, TRACKING).policy())
        .extracting(
            FleetPolicy::getName, FleetPolicy::getLoadThreshold, FleetPolicy::getThresholdInclusive)
        .containsExactly("from-zero", 1.0, true);
  }

  @Test
  void anAlarmThatRemovesCapacityIsNoSignal() {
    Policy shrink = new Policy("shrink", false, false, List.of(-1), List.of("high"));
    Policy backToOne = new Policy("to-one", false, true, List.of(1), List.of("low"));

    assertThat(scaling(null, null, null, shrink, backToOne).load()).isNull();
  }

  @Test
  void anAlarmOnSomethingRunningOutIsTurnedUpsideDown() {
    Policy grow = new Policy("grow", false, false, List.of(2), List.of("free"));

    assertThat(scaling(null, null, null, grow))
        .extracting(s -> s.load().scale(), s -> s.policy().getLoadThreshold())
        .containsExactly(-1.0, -20.0);
    assertThat(scaling(null, 30.0, null, grow).policy().getLoadThreshold()).isEqualTo(-30);
  }

  @Test
  void aConfiguredSignalKeepsTheAlarmsEvaluationTime() {
    CloudWatchMetric queue =
        new CloudWatchMetric("App", "Queue", Map.of(), "Maximum", Duration.ofSeconds(10), 1);

    assertThat(scaling(null, 5.0, queue, TRACKING).policy())
        .extracting(
            FleetPolicy::getLoadMetric,
            FleetPolicy::getLoadThreshold,
            FleetPolicy::getAlarmEvaluationSeconds)
        .containsExactly("Queue (Maximum, 10 s)", 5.0, 180);
  }

  private static Scaling scaling(
      String followed, Double threshold, CloudWatchMetric load, Policy... policies) {
    Duration minute = Duration.ofMinutes(1);
    FleetOptions options =
        new FleetOptions(minute, minute, minute, null, null, threshold, followed, null, null);
    return Scaling.of(
        new AwsFleetSettings(
            AwsResource.group("g"), AwsAccess.in("us-east-1"), options, load, null),
        new FleetApi.Limits(1, 8),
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
