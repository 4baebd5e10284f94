package io.fleetwatch.producers.fleets.kubernetes;

import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.HPAS;
import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.SCALED_OBJECTS;
import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.scene;
import static io.fleetwatch.producers.fleets.kubernetes.RecordedCluster.with;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Trigger;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The HPAs are recorded. The ScaledObjects are written from KEDA's source code. */
class KedaTest {
  private final RecordedCluster cluster = new RecordedCluster();

  @AfterEach
  void close() {
    cluster.close();
  }

  @Test
  void atZeroNothingHoldsItAndItsActivationThresholdIsTheWakeThreshold() {
    showScaledObject("{}", "Active", "False", "ScalerNotActive");

    cluster.watch(owned("zero"));

    assertThat(cluster.lastPoll().getReason()).isNull();
    assertThat(cluster.policy())
        .extracting(FleetPolicy::getMinCapacity, FleetPolicy::getWakeThreshold)
        .containsExactly(0, 2.5);
  }

  @ParameterizedTest
  @CsvSource({"zero, Ready, False, TriggerError", "before-person, Fallback, True, FallbackExists"})
  void triggersThatFailAreAMetricThatIsUnavailable(
      String scene, String type, String status, String reason) {
    showScaledObject("{}", type, status, reason);

    cluster.watch(owned(scene));
    cluster.pollAfter(ofSeconds(30));

    assertThat(cluster.lastPoll().getReason()).isEqualTo(AutoscalerReason.METRIC_UNAVAILABLE);
    assertThat(cluster.lastPoll().getReasonText()).isEqualTo(reason);
    assertThat(cluster.sink.points()).isEmpty();
  }

  /** With no watch to time it, KEDA's wake is left to the polls, which count it as the policy's. */
  @ParameterizedTest
  @CsvSource({"keda, 0", "kubectl, 1"})
  void onlyKedasOwnWakeIsThePolicys(String program, int outsideChanges) {
    showScaledObject("{}", "Active", "True", "ScalerActive");
    cluster.watch(owned("zero"));

    cluster.show(
        with(owned("person"), "/deployment/metadata/managedFields/0/manager", '"' + program + '"'));
    cluster.pollAfter(ofSeconds(5));
    cluster.pollAfter(ofSeconds(5));

    assertThat(cluster.sink.activities())
        .hasSize(outsideChanges)
        .allMatch(a -> a.getTrigger() == Trigger.OTHER);
  }

  @Test
  void aPausedFleetIsDiscoveredAndPolledWithoutItsHpa() {
    cluster.show(scene("before-person"));
    cluster.bodies.put(HPAS, "{\"items\": []}");
    showScaledObject("{\"autoscaling.keda.sh/paused-replicas\": \"2\"}", "Paused", "True", "");

    cluster.start(
        new KubernetesSource(
            List.of(), List.of(new HpaDiscovery("llm", Map.of(), cluster.settings(null)))));

    assertThat(cluster.sink.last(Topics.CAPACITY).getFleet().getResource())
        .isEqualTo("llm/keda-hpa-manual");
    assertThat(cluster.lastPoll())
        .extracting(CapacityPoll::getDesired, CapacityPoll::getReason)
        .containsExactly(2, AutoscalerReason.SUSPENDED);
  }

  @Test
  void doctorGivesTheHpasNameForThatOfAScaledObject() {
    showScaledObject("{}", "Active", "True", "ScalerActive");
    HpaFleet fleet = new HpaFleet("llm", "manual", cluster.settings(null));

    assertThat(
            new KubernetesSource(List.of(fleet), List.of())
                .check(cluster.clock.instant())
                .get(0)
                .failures())
        .singleElement()
        .asString()
        .endsWith("has no HPA llm/manual. For that ScaledObject, write hpa: llm/keda-hpa-manual");
  }

  private static ObjectNode owned(String name) {
    ObjectNode scene = with(scene(name), "/hpa/metadata/name", "\"keda-hpa-manual\"");
    scene.withObject("/hpa/status").remove("lastScaleTime");
    return with(
        scene,
        "/hpa/metadata/ownerReferences",
        "[{\"kind\": \"ScaledObject\", \"name\": \"manual\"}]");
  }

  private void showScaledObject(
      String annotations, String condition, String status, String reason) {
    String object =
        """
        {"metadata": {"namespace": "llm", "name": "manual", "annotations": %s,
                      "managedFields": [{"manager": "keda", "subresource": "status"}]},
         "spec": {"scaleTargetRef": {"name": "manual"},
                  "triggers": [{"metadata": {"threshold": "10", "activationThreshold": "2.5"}}]},
         "status": {"conditions": [{"type": "%s", "status": "%s", "reason": "%s"}]}}"""
            .formatted(annotations, condition, status, reason);
    cluster.serveKind("keda.sh/v1alpha1", "ScaledObject", "scaledobjects");
    cluster.bodies.put(SCALED_OBJECTS, "{\"items\": [" + object + "]}");
    cluster.bodies.put(SCALED_OBJECTS + "/manual", object);
  }
}
