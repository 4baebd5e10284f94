package io.fleetwatch.app.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import io.fleetwatch.testing.AwsStage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceChecksTest {
  private static final String CHAT = "fleets: [{resource: endpoint/chat/variant/AllTraffic%s}]";

  private final AwsStage stage = new AwsStage(Instant.now());

  @BeforeEach
  void addFleet() {
    Policy policy = new Policy("track", "Invocations", 60, 3, 100);
    stage.fleets.add(new SimulatedFleet("chat", policy, Map.of("Invocations", b -> 1), List.of()));
  }

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void saysWhatAHealthyFleetIsHeldTo() {
    assertThat(check(CHAT.formatted("")))
        .containsExactly(
            "OK desired 1, current 1; policy track; onset at Invocations (Average, 60 s) above 100.0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sagemaker:DescribeEndpoint",
        "application-autoscaling:DescribeScalableTargets",
        "application-autoscaling:DescribeScalingPolicies",
        "application-autoscaling:DescribeScalingActivities",
        "cloudwatch:DescribeAlarms",
        "cloudwatch:DescribeAlarmHistory",
        "cloudwatch:GetMetricData"
      })
  void namesAMissingPermissionThatTheShippedPolicyGrants(String permission) throws IOException {
    stage.answers.put(
        permission.substring(permission.indexOf(':') + 1),
        call -> call.error(403, "AccessDenied", "No"));

    assertThat(check(CHAT.formatted("")))
        .containsExactly("FAIL The permission " + permission + " is missing (AccessDenied: No)");
    assertThat(Files.readString(Path.of("../deploy/iam/polling.json")))
        .contains('"' + permission + '"');
  }

  @Test
  void blamesARoleThatCannotBeAssumedOnce() {
    stage.answers.put("AssumeRole", call -> call.error(403, "AccessDenied", "No"));

    assertThat(check(CHAT.formatted(", role_arn: 'arn:aws:iam::111122223333:role/watch'")))
        .containsExactly("FAIL The permission sts:AssumeRole is missing (AccessDenied: No)");
  }

  @Test
  void listsTheNamesThatExist() {
    assertThat(check(CHAT.formatted(", policy: trak")))
        .contains("FAIL It has no policy trak. It has [track]");
    assertThat(check("fleets: [{resource: endpoint/chat/variant/Main}]"))
        .containsExactly("FAIL Endpoint chat has no variant Main. It has [AllTraffic]");
  }

  @Test
  void warnsOfASignalWithNoPointsAndARuleThatFindsNothing() {
    assertThat(
            check(CHAT.formatted(", slo: 2s") + "\ndiscovery: [{name: embed-*, kinds: variant}]"))
        .satisfiesExactly(
            fleet -> assertThat(fleet).startsWith("OK"),
            latency -> assertThat(latency).startsWith("WARN ModelLatency (p95, 60 s) has no point"),
            rule -> assertThat(rule).startsWith("WARN It finds no fleet"));
  }

  @Test
  void namesTheMissingPermissionForDataCapture() {
    stage.fallback =
        call -> new Reply(403, "<Error><Code>AccessDenied</Code><Message>No</Message></Error>");

    assertThat(check("deployments: [{name: chat, capture: {uri: 's3://bucket/dump'}}]"))
        .containsExactly("FAIL The permission s3:ListBucket is missing (AccessDenied: No)");
  }

  private List<String> check(String yaml) {
    return SourceChecks.of(ConfigFile.parse(stage.yaml(yaml))).stream()
        .map(d -> d.status() + " " + d.message())
        .toList();
  }
}
