package io.fleetwatch.producers.fleets.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.testing.Moto;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;

/** Each kind of fleet, as an independent implementation of AWS's APIs describes it. */
class MotoPollingTest {
  private static final String REGION = Stage.REGION;
  private static final Instant NOW = Instant.parse("2026-03-02T12:00:00Z");

  private final Stage stage = new Stage(NOW);

  @BeforeAll
  static void createFleets() {
    try (AwsClients aws = new AwsClients(AwsAccess.standIn(REGION, Moto.endpoint()))) {
      Moto.createEndpoint(REGION, "chat", "llm-serving");
      Moto.createEndpoint(REGION, "fraud", "risk");
      Moto.register(
          REGION,
          "sagemaker",
          "endpoint/deleted/variant/AllTraffic",
          "sagemaker:variant:DesiredInstanceCount");
      createService(aws);
      createGroup(aws);
    }
  }

  @BeforeEach
  void leaveToMotoWhatItHas() {
    stage.fallback = Moto::forward;
    stage.answers.put("DescribeAlarmHistory", stage.simulated);
    stage.answers.put(
        "DescribeScalingActivities",
        call -> call.isJson() ? stage.simulated.apply(call) : Moto.forward(call));
  }

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void anEcsServiceIsWatchedByItsScaleOutAlarm() {
    stage.start("service/gpu/vllm");

    stage.pollers.pollDue();

    assertThat(stage.sink.polls())
        .containsExactly(
            CapacityPoll.newBuilder()
                .setTime(NOW)
                .setDesired(2)
                .setCurrent(0)
                .setUpdated(2)
                .build());
    assertThat(stage.sink.last(Topics.CAPACITY).getPolicy())
        .extracting(
            FleetPolicy::getName,
            FleetPolicy::getLoadMetric,
            FleetPolicy::getAlarmEvaluationSeconds,
            FleetPolicy::getMaxCapacity)
        .containsExactly("cpu", "CPUUtilization (Average, 60 s)", 180, 6);
    assertThat(stage.sink.points())
        .containsExactly(new MetricPoint(Signal.LOAD, NOW.minusSeconds(120), 60, 91.0));
  }

  @Test
  void aGroupsDecisionIsTimedByItsCause() {
    stage.answers.put(
        "DescribeScalingActivities",
        call ->
            call.xml(
                """
                <Activities><member><ActivityId>a1</ActivityId><StartTime>%s</StartTime>
                <StatusCode>WaitingForInstanceWarmup</StatusCode>
                <Cause>At %s a monitor alarm busy in state ALARM triggered policy grow changing the desired capacity from 1 to 2.</Cause>
                </member></Activities>
                """
                    .formatted(NOW.minusSeconds(20), NOW.minusSeconds(31))));
    stage.start("autoScalingGroupName/workers");

    stage.pollers.pollDue();

    assertThat(stage.sink.polls())
        .containsExactly(
            CapacityPoll.newBuilder()
                .setTime(NOW)
                .setDesired(2)
                .setCurrent(2)
                .setUpdated(2)
                .build());
    assertThat(stage.sink.last(Topics.CAPACITY).getPolicy())
        .extracting(FleetPolicy::getName, FleetPolicy::getMinCapacity, FleetPolicy::getMaxCapacity)
        .containsExactly("grow", 1, 4);
    assertThat(stage.sink.activities())
        .extracting(Activity::getTime, Activity::getTrigger, Activity::getDesired)
        .containsExactly(tuple(NOW.minusSeconds(31), Trigger.POLICY, 2));
  }

  @Test
  void discoveryFindsEveryKindByTag() {
    stage.start(
        new AwsDiscovery(
            stage.access(),
            EnumSet.allOf(AwsResource.Kind.class),
            "*",
            Map.of("team", "llm-*"),
            AwsSource.USUAL));

    stage.pollers.pollDue();

    assertThat(stage.sink.all(Topics.CAPACITY))
        .extracting(report -> report.getFleet().getResource())
        .containsExactlyInAnyOrder(
            "endpoint/chat/variant/AllTraffic", "service/gpu/vllm", "autoScalingGroupName/workers");
  }

  private static void createService(AwsClients aws) {
    aws.ecs().createCluster(r -> r.clusterName("gpu"));
    aws.ecs()
        .registerTaskDefinition(
            r ->
                r.family("vllm")
                    .containerDefinitions(c -> c.name("vllm").image("vllm").memory(512)));
    aws.ecs()
        .createService(
            r ->
                r.cluster("gpu")
                    .serviceName("vllm")
                    .taskDefinition("vllm")
                    .desiredCount(2)
                    .tags(t -> t.key("team").value("llm-serving")));
    Moto.register(REGION, "ecs", "service/gpu/vllm", "ecs:service:DesiredCount");
    aws.applicationAutoScaling()
        .putScalingPolicy(
            r ->
                r.policyName("cpu")
                    .serviceNamespace("ecs")
                    .resourceId("service/gpu/vllm")
                    .scalableDimension("ecs:service:DesiredCount")
                    .policyType("TargetTrackingScaling")
                    .targetTrackingScalingPolicyConfiguration(
                        c ->
                            c.targetValue(60.0)
                                .predefinedMetricSpecification(
                                    m ->
                                        m.predefinedMetricType(
                                            "ECSServiceAverageCPUUtilization"))));
    aws.cloudWatch()
        .putMetricData(
            r ->
                r.namespace("AWS/ECS")
                    .metricData(
                        d ->
                            d.metricName("CPUUtilization")
                                .dimensions(
                                    Dimension.builder().name("ClusterName").value("gpu").build(),
                                    Dimension.builder().name("ServiceName").value("vllm").build())
                                .unit("Percent")
                                .timestamp(NOW.minusSeconds(100))
                                .value(91.0)));
  }

  private static void createGroup(AwsClients aws) {
    aws.autoScaling()
        .createLaunchConfiguration(
            r ->
                r.launchConfigurationName("gpu")
                    .imageId("ami-12c6146b")
                    .instanceType("g4dn.xlarge"));
    aws.autoScaling()
        .createAutoScalingGroup(
            r ->
                r.autoScalingGroupName("workers")
                    .launchConfigurationName("gpu")
                    .availabilityZones(REGION + "a")
                    .minSize(1)
                    .maxSize(4)
                    .desiredCapacity(2)
                    .tags(t -> t.key("team").value("llm-batch").propagateAtLaunch(false)));
    aws.autoScaling()
        .putScalingPolicy(
            r ->
                r.autoScalingGroupName("workers")
                    .policyName("grow")
                    .policyType("SimpleScaling")
                    .adjustmentType("ChangeInCapacity")
                    .scalingAdjustment(1));
  }
}
