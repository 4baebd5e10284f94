package io.fleetwatch.app.manifests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.app.UserError;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.streams.policies.ModelledAws;
import io.fleetwatch.streams.policies.ModelledAws.Rule;
import io.fleetwatch.streams.policies.ModelledAws.Tracking;
import io.fleetwatch.streams.policies.ModelledAws.Watch;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import io.fleetwatch.streams.policies.ModelledKeda;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyFileTest {
  private static final Duration SYNC = Duration.ofSeconds(15);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private static final Map<String, String> FILES =
      Map.of(
          "hpa",
          """
          kind: Service
          ---
          apiVersion: autoscaling/v2
          kind: HorizontalPodAutoscaler
          metadata: {name: chat, annotations: {team: llm}}
          spec:
            scaleTargetRef: {kind: Deployment, name: chat}
            maxReplicas: 9
            metrics: [{type: Pods, pods: {metric: {name: waiting}, target: {type: AverageValue, averageValue: 2500m}}}]
          status: {desiredReplicas: 3}
          ---
          """,
          "keda",
          """
          apiVersion: keda.sh/v1alpha1
          kind: ScaledObject
          metadata: {name: chat, annotations: {team: llm}}
          spec:
            cooldownPeriod: 60
            triggers: [{type: prometheus, metadata: {query: up, threshold: "5", activationThreshold: "1.5"}}]
          """,
          "tracking",
          """
          {"TargetValue": 70.0, "ScaleInCooldown": 600,
          \t"PredefinedMetricSpecification": {"PredefinedMetricType": "SageMakerVariantConcurrentRequestsPerModelHighResolution"}}
          """,
          "steps",
          """
          {"ScalingPolicies": [
            {"PolicyName": "out", "ResourceId": "service/a/b", "PolicyType": "StepScaling", "Alarms": [{"AlarmName": "high"}],
             "StepScalingPolicyConfiguration": {"AdjustmentType": "ChangeInCapacity", "Cooldown": 60, "StepAdjustments": [
               {"MetricIntervalLowerBound": 5, "ScalingAdjustment": 2},
               {"MetricIntervalLowerBound": 0, "MetricIntervalUpperBound": 5, "ScalingAdjustment": 0}]}}]}
          {"MetricAlarms": [
            {"AlarmName": "disk", "AlarmActions": [], "Metrics": []},
            {"AlarmName": "high", "MetricName": "Load", "Threshold": 10, "Period": 60, "EvaluationPeriods": 2,
             "ComparisonOperator": "GreaterThanOrEqualToThreshold"}]}
          {"MinCapacity": 2, "MaxCapacity": 12}
          """,
          "ec2",
          """
          {"AutoScalingGroupName": "g", "PolicyName": "p", "PolicyType": "TargetTrackingScaling", "StepAdjustments": [],
           "EstimatedInstanceWarmup": 90, "TargetTrackingConfiguration": {"TargetValue": 50, "DisableScaleIn": true}}
          """);

  @Test
  void anHpaIsFoundAmongOtherManifests() {
    assertThat(model(FILES.get("hpa")))
        .isEqualTo(new ModelledHpa(1, 9, Sharing.EACH_POD, 2.5, null, SYNC));
  }

  @Test
  void aScaledObjectGetsKedasDefaults() {
    assertThat(model(FILES.get("keda")))
        .isEqualTo(
            new ModelledKeda(
                new ModelledHpa(1, 100, Sharing.ALL_PODS, 5, null, SYNC),
                true,
                1.5,
                Duration.ofSeconds(30),
                MINUTE));
  }

  @Test
  void aTargetGetsTheAlarmsThatAwsWouldMake() {
    Duration tenSeconds = Duration.ofSeconds(10);

    assertThat(((ModelledAws) model(FILES.get("tracking"))).rules())
        .containsExactly(
            new Rule(
                new Watch(70, true, false, tenSeconds, 3, 3),
                new Tracking(70),
                Duration.ofMinutes(5),
                false),
            new Rule(
                new Watch(63, false, false, tenSeconds, 90, 90),
                new Tracking(70),
                Duration.ofMinutes(10),
                false));
    assertThat(((ModelledAws) model(FILES.get("ec2"))).rules())
        .containsExactly(
            new Rule(
                new Watch(50, true, false, MINUTE, 3, 3),
                new Tracking(50),
                Duration.ofSeconds(90),
                true));
  }

  @Test
  void stepsTakeTheirAlarmAndLimitsFromTheSameFile() {
    ModelledAws model = (ModelledAws) model(FILES.get("steps"));

    assertThat(model)
        .returns(2, ModelledAws::min)
        .returns(12, ModelledAws::max)
        .returns(15.0, ModelledAws::threshold);
    assertThat(model.rules())
        .singleElement()
        .returns(new Watch(10, true, true, MINUTE, 2, 2), Rule::alarm);
  }

  @Test
  void stepsWithoutTheirAlarmTakeTheRecordedOneOrAreRefused() {
    PolicyFile file = file(FILES.get("steps").replaceAll("(?s)\\{\"MetricAlarms.*", ""));

    FleetPolicy recorded =
        FleetPolicy.newBuilder().setLoadThreshold(15.0).setAlarmEvaluationSeconds(120).build();

    assertThat(
            ((ModelledAws) file.candidate(new PolicyContext(recorded, SYNC)).model())
                .rules()
                .get(0)
                .alarm())
        .isEqualTo(new Watch(10, true, false, MINUTE, 2, 2));
    assertThatThrownBy(() -> model(file)).hasMessageContaining("describe-alarms");
  }

  @Test
  void aFileFromWindowsReadsAsAnyOther() throws IOException {
    Path file = Scratch.folder().resolve("policy.json");
    Files.writeString(file, FILES.get("tracking").replace("\n", "\r\n"), StandardCharsets.UTF_16);

    assertThat(model(PolicyFile.read(List.of(file)).get(0)))
        .isEqualTo(model(FILES.get("tracking")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hpa | maxReplicas: 9 | maxReplica: 9 | spec.maxReplica: unknown key; did you mean maxReplicas?
          hpa | maxReplicas: 9 | behavior: {scaleUp: {burst: 1}} | spec.behavior.scaleUp.burst: unknown key
          hpa | metrics: [ | metrics: [{type: Resource}, | spec.metrics: must have exactly one entry
          hpa | Pods, pods: {metric: {name: waiting} | Resource, resource: {name: cpu | can't be worked out from the recorded demand
          hpa | 2500m | 1e999999999 | averageValue: must be a quantity
          hpa | autoscaling/v2 | autoscaling/v1 | apiVersion: is modelled only as autoscaling/v2
          hpa | status: | spec: | repeats a key
          hpa | kind: Service | kind: ScaledObject | holds 2 autoscalers
          hpa | HorizontalPodAutoscaler | Deployment | holds no HorizontalPodAutoscaler
          keda | cooldownPeriod: 60 | fallback: {replicas: 3} | spec.fallback: is not modelled
          keda | cooldownPeriod: 60 | advanced: {scalingModifiers: {formula: a}} | scalingModifiers: is not modelled
          keda | cooldownPeriod: 60 | minReplicaCount: 101 | the minimum count is above the maximum
          keda | team: llm | autoscaling.keda.sh/paused: true | autoscaling.keda.sh/paused is not modelled
          keda | type: prometheus | type: cron | type: is modelled only as
          keda | activationThreshold | activationTreshold | did you mean activationThreshold?
          tracking | ScaleInCooldown | Jitter | Jitter: unknown key
          ec2 | "TargetTrackingScaling" | "PredictiveScaling" | PolicyType: is modelled only as
          steps | "Cooldown": 60 | "MetricAggregationType": "Maximum" | is modelled only as Average
          steps | UpperBound": 5 | UpperBound": 4 | no gap or overlap
          steps | "Period": 60 | "Period": 60, "ActionsEnabled": false | ActionsEnabled: is modelled only as true
          steps | "MinCapacity": 2 | "SuspendedState": {"DynamicScalingInSuspended": true} | is modelled only as false
          """)
  void whatTheModelsLackIsAnErrorThatNamesIt(String file, String from, String to, String words) {
    assertThatThrownBy(() -> model(FILES.get(file).replace(from, to)))
        .isInstanceOf(UserError.class)
        .hasMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hpa | target=4 | 2500m | 4
          hpa | window=1m | status: | '  behavior: {scaleUp: {stabilizationWindowSeconds: 60}}\\nstatus:'
          hpa | max=5 | maxReplicas: 9 | maxReplicas: 5
          keda | target=8 | "5" | "8"
          keda | cooldown=2m | cooldownPeriod: 60 | cooldownPeriod: 120
          keda | down-window=0 | triggers: | 'advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}\\n  triggers:'
          tracking | target=35 | 70.0 | 35
          tracking | cooldown=30s | 600 | 30, "ScaleOutCooldown": 30
          ec2 | cooldown=30s | 90 | 30
          steps | target=20 | "Threshold": 10 | "Threshold": 20
          steps | window=5m | Periods": 2 | Periods": 5
          steps | min=3 | "MinCapacity": 2 | "MinCapacity": 3
          """)
  void aVariantIsTheFileAsItsOwnerWouldEditIt(String name, String vary, String from, String to) {
    String text = FILES.get(name);

    assertThat(model(new Sweep(vary).over(file(text)).get(0)))
        .isEqualTo(model(text.replace(from, to.replace("\\n", "\n"))))
        .isNotEqualTo(model(text));
  }

  @ParameterizedTest
  @CsvSource({"hpa,cooldown=1m", "tracking,window=1m", "steps,down-window=1m"})
  void aSettingThatAPolicyLacksCannotBeVaried(String name, String vary) {
    assertThatThrownBy(() -> new Sweep(vary).over(file(FILES.get(name))))
        .hasMessageContaining("to vary");
  }

  private static PolicyFile file(String text) {
    return PolicyFile.read(List.of(Scratch.file("policy", text))).get(0);
  }

  private static ScalingModel model(String text) {
    return model(file(text));
  }

  private static ScalingModel model(PolicyFile file) {
    return file.candidate(new PolicyContext(FleetPolicy.newBuilder().build(), SYNC)).model();
  }
}
