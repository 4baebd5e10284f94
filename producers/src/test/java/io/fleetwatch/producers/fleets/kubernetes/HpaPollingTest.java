package io.fleetwatch.producers.fleets.kubernetes;

import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.HPAS;
import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.scene;
import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.with;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.testing.Http;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HpaPollingTest {
  private final RecordedCluster cluster = new RecordedCluster();

  @AfterEach
  void close() {
    cluster.close();
  }

  @Test
  void theBucketThatCausedADecisionStartsOneSyncBeforeIt() {
    cluster.watch(scene("steady"));
    cluster.play(scene("steady"));
    cluster.play(scene("decided"));
    cluster.play(scene("arrived"));

    assertThat(cluster.sink.points())
        .extracting(MetricPoint::getTime, MetricPoint::getPeriodSeconds, MetricPoint::getValue)
        .containsExactly(
            tuple(at("19:32:55"), 5, 8.0),
            tuple(at("19:33:00"), 5, 8.0),
            tuple(at("19:33:05"), 5, 20.0),
            tuple(at("19:33:11"), 5, 10.0));
    assertThat(changes()).containsExactly(List.of(Trigger.POLICY, at("19:33:09.999"), 2, 4));
    assertThat(cluster.sink.polls())
        .extracting(CapacityPoll::getDesired, CapacityPoll::getCurrent)
        .containsExactly(tuple(2, 2), tuple(2, 2), tuple(4, 2), tuple(4, 4));
  }

  @Test
  void aCountThatIsReadBeforeTheHpaClaimsItWaitsForTheClaim() {
    cluster.watch(scene("steady"));
    cluster.play(with(scene("decided"), "/hpa", scene("steady").path("hpa").toString()));
    assertThat(changes()).isEmpty();

    cluster.show(scene("decided"));
    cluster.pollAfter(ofSeconds(1));

    assertThat(changes()).containsExactly(List.of(Trigger.POLICY, at("19:33:09.999"), 2, 4));
  }

  @Test
  void aPersonsScaleIsNotThePolicysEvenAcrossARestart() {
    cluster.watch(scene("before-person"));
    cluster.clock.advance(ofSeconds(20));

    cluster.watch(scene("person"));

    assertThat(changes()).containsExactly(List.of(Trigger.OTHER, at("19:33:15"), 2, 3));
    assertThat(cluster.sink.activities().get(0).getCause())
        .isEqualTo("kubectl scaled deployments.apps/manual");
  }

  @Test
  void aPersonsCountThatTheHpaAdoptedUnseenIsNotThePolicys() {
    cluster.watch(scene("steady"));
    ObjectNode adopted =
        with(scene("arrived"), "/deployment/metadata/managedFields/0/manager", "\"kubectl\"");

    cluster.play(adopted);

    assertThat(cluster.sink.activities())
        .extracting(Activity::getTrigger)
        .containsExactly(Trigger.OTHER);
  }

  @Test
  void aRaisedMinimumIsNoDecision() {
    cluster.watch(scene("steady"));

    cluster.play(with(scene("decided"), "/hpa/spec/minReplicas", "4"));

    assertThat(changes()).containsExactly(List.of(Trigger.OTHER, at("19:33:09.999"), 2, 4));
  }

  @Test
  void everyTypeOfMetricIsARuleAndOneThatFailsHasNoBuckets() {
    cluster.watch(scene("several"));
    cluster.pollAfter(ofSeconds(8));

    assertThat(cluster.policy().getLoadMetric()).isEqualTo("cpu");
    assertThat(cluster.policy().getLoadThreshold()).isEqualTo(77);
    assertThat(cluster.policy().getFurtherRules())
        .extracting(
            ScaleOutRule::getName, ScaleOutRule::getThreshold, ScaleOutRule::getLoadCountsDesired)
        .containsExactly(
            tuple("absent", 5.5, false),
            tuple("several", 8.8, false),
            tuple("cpu#4", 0.88, false),
            tuple("rps", 2200.0, false),
            tuple("queue", 33.0, true));
    assertThat(cluster.sink.points())
        .extracting(MetricPoint::getSignal, MetricPoint::getRule, MetricPoint::getValue)
        .containsExactly(
            tuple(Signal.LOAD, null, 50.0),
            tuple(Signal.FURTHER_LOAD, "several", 8.0),
            tuple(Signal.FURTHER_LOAD, "cpu#4", 0.5),
            tuple(Signal.FURTHER_LOAD, "rps", 1500.0),
            tuple(Signal.FURTHER_LOAD, "queue", 4.5));
  }

  @Test
  void thePolicyComesFromTheHpasBehaviour() {
    cluster.watch(with(scene("held"), "/hpa/spec/behavior/scaleUp/tolerance", "\"50m\""));

    assertThat(cluster.policy())
        .isEqualTo(
            FleetPolicy.newBuilder()
                .setName("held")
                .setPlatform(Platform.KUBERNETES)
                .setLoadMetric("held")
                .setLoadThreshold(10.5)
                .setLoadCountsDesired(true)
                .setMinCapacity(2)
                .setMaxCapacity(10)
                .setStabilizationSeconds(90)
                .setCooldownSeconds(60)
                .build());
  }

  /** In both, the HPA reports a value over its tolerance, and rightly does nothing. */
  @ParameterizedTest
  @ValueSource(strings = {"surge", "quota"})
  void loadIsWhatTheHpaActsOn(String name) {
    cluster.watch(scene(name));
    cluster.play(scene(name));

    assertThat(cluster.sink.points()).extracting(MetricPoint::getValue).containsOnly(10.0);
  }

  @ParameterizedTest
  @CsvSource({
    "broken, METRIC_UNAVAILABLE, the metrics store is down",
    "full, AT_MAXIMUM, TooManyReplicas: ",
    "held, STABILIZING, ScaleUpStabilized: ",
    "zero, SUSPENDED, ScalingDisabled: "
  })
  void aPollCarriesTheHpasReason(String name, AutoscalerReason reason, String words) {
    cluster.watch(scene(name));

    assertThat(cluster.lastPoll().getReason()).isEqualTo(reason);
    assertThat(cluster.lastPoll().getReasonText()).contains(words);
  }

  @Test
  void anHpaThatCannotWriteSaysSoAndItsOldMetricIsNotLoad() {
    String refused =
        "{\"type\": \"AbleToScale\", \"status\": \"False\", \"reason\": \"FailedUpdateScale\", \"message\": \"%s\"}"
            .formatted("denied ".repeat(100));
    ObjectNode scene = scene("steady");
    scene.withArray("/hpa/status/conditions").set(0, Http.parse(refused));
    cluster.watch(scene);
    cluster.pollAfter(ofMinutes(1));

    assertThat(cluster.lastPoll().getReason()).isEqualTo(AutoscalerReason.CANNOT_SCALE);
    assertThat(cluster.lastPoll().getReasonText()).startsWith("FailedUpdateScale").hasSize(500);
    assertThat(cluster.sink.points()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "pending | 2 | 2 pods Unschedulable: no nodes available to schedule pods",
        "crashing | 0 | 2 pods CrashLoopBackOff after OOMKilled: back-off 40s",
        "quota | 2 | exceeded quota: gpus"
      })
  void aShortfallIsExplained(String name, int ready, String words) {
    cluster.watch(scene(name));

    assertThat(cluster.lastPoll().getCurrent()).isEqualTo(ready);
    assertThat(cluster.lastPoll().getShortfallText()).contains(words);
  }

  @Test
  void countsArePolledThoughPodsMayNotBeListed() {
    cluster.refusals.put(RecordedCluster.PODS, 403);

    cluster.watch(scene("pending"));

    assertThat(cluster.lastPoll().getCurrent()).isEqualTo(2);
    assertThat(cluster.lastPoll().getShortfallText()).contains("list pods in namespace llm");
  }

  @Test
  void aCustomResourceWithNoReadyCountHasItsPodsCounted() {
    ObjectNode scene = scene("pending");
    with(
        scene,
        "/hpa/spec/scaleTargetRef",
        "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Model\", \"name\": \"m\"}");
    cluster.serveKind("example.com/v1", "Model", "models");
    String path = "/apis/example.com/v1/namespaces/llm/models/m";
    cluster.bodies.put(path, "{\"metadata\": {\"namespace\": \"llm\", \"name\": \"m\"}}");
    cluster.bodies.put(path + "/scale", scene.path("scale").toString());

    cluster.watch(scene);

    assertThat(cluster.lastPoll())
        .extracting(CapacityPoll::getDesired, CapacityPoll::getCurrent)
        .containsExactly(4, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 401, 403, 404, 503})
  void aReadThatFailsPublishesNothingAndMovesNoMark(int status) {
    cluster.watch(scene("steady"));
    Instant read = cluster.clock.instant();
    cluster.refusals.put(HPAS + "/chat", status);

    cluster.pollAfter(ofMinutes(1));
    cluster.pollAfter(ofMinutes(1));

    assertThat(cluster.sink.polls()).extracting(CapacityPoll::getTime).containsExactly(read);
    assertThat(cluster.sink.points()).isEmpty();
    assertThat(cluster.sink.last(Topics.METRICS).getCompleteThrough()).isBefore(read);
    assertThat(cluster.sink.last(Topics.ACTIVITIES).getCompleteThrough()).isBefore(read);
    assertThat(cluster.requests).doesNotContain("/elsewhere");
  }

  @Test
  void whatIsReadWhileKafkaIsDownIsPublishedAfterwards() {
    cluster.watch(scene("steady"));
    cluster.sink.down = true;
    cluster.play(scene("decided"));
    cluster.sink.down = false;

    cluster.play(scene("arrived"));

    assertThat(changes()).containsExactly(List.of(Trigger.POLICY, at("19:33:09.999"), 2, 4));
    assertThat(cluster.sink.points()).extracting(MetricPoint::getValue).containsExactly(20.0, 10.0);
  }

  @ParameterizedTest
  @CsvSource({"2026-12-25T19:32:54.5Z, true", "2026-12-01T00:00:00.5Z, false"})
  void aLapsedLeaseEndsTheLoadUnlessTheHpaHasWrittenSince(String renewed, boolean dead) {
    cluster.bodies.put(
        "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager",
        "{\"spec\": {\"leaseDurationSeconds\": 15, \"renewTime\": \"%s\"}}".formatted(renewed));
    cluster.watch(scene("steady"));
    assertThat(cluster.lastPoll().getReason()).isNull();

    cluster.pollAfter(ofMinutes(1));

    assertThat(cluster.lastPoll().getReason())
        .isEqualTo(dead ? AutoscalerReason.CANNOT_SCALE : null);
    assertThat(cluster.sink.points().isEmpty()).isEqualTo(dead);
  }

  @Test
  void discoveryFindsByLabelAndRetiresWhatIsGone() {
    cluster.show(scene("steady"));
    HpaDiscovery rule = new HpaDiscovery("llm", Map.of("team", "llm"), cluster.settings(null));
    cluster.start(new KubernetesSource(List.of(), List.of(rule)));
    assertThat(cluster.sink.last(Topics.CAPACITY).getFleet().getResource()).isEqualTo("llm/chat");
    assertThat(cluster.requests).anyMatch(uri -> uri.contains("labelSelector=team%3Dllm"));

    cluster.refusals.put(HPAS, 503);
    cluster.pollAfter(ofMinutes(2));
    assertThat(cluster.sink.polls()).hasSize(2);

    cluster.refusals.clear();
    cluster.bodies.put(HPAS, "{\"items\": []}");
    cluster.pollAfter(ofMinutes(10));
    assertThat(cluster.sink.polls()).hasSize(2);
    assertThat(cluster.sink.last(Topics.CAPACITY).getPollIntervalSeconds()).isNull();
  }

  private List<List<?>> changes() {
    return cluster.sink.activities().stream()
        .<List<?>>map(
            a -> List.of(a.getTrigger(), a.getTime(), a.getPreviousDesired(), a.getDesired()))
        .toList();
  }

  private static Instant at(String time) {
    return Instant.parse("2026-12-25T" + time + "Z");
  }
}
