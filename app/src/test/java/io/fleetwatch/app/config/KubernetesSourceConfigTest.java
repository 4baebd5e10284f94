package io.fleetwatch.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.app.Main;
import io.fleetwatch.producers.fleets.kubernetes.HpaDiscovery;
import io.fleetwatch.producers.fleets.kubernetes.KubernetesSource;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubernetesSourceConfigTest {
  @Test
  void anEntryOverridesTheKubernetesBlockAndAContextNamesItsCluster() {
    Config config =
        ConfigFile.parse(
            """
            kubernetes: {cluster: prod, sync_period: 30s}
            fleets:
              - hpa: llm/chat
              - {hpa: llm/chat, context: staging, sync_period: 10s}
            discovery: [{namespace: "*", labels: {app.kubernetes.io/part-of: llm}}]
            """);

    assertThat(config.fleets().ids())
        .map(Keys::of)
        .containsExactly("live||prod|llm/chat", "live||staging|llm/chat");
    KubernetesSource source = (KubernetesSource) config.fleets().sources().get(0);
    assertThat(source.fleets())
        .map(f -> f.settings().syncPeriod().toSeconds())
        .containsExactly(30L, 10L);
    assertThat(source.rules())
        .extracting(HpaDiscovery::namespace, HpaDiscovery::labels)
        .containsExactly(tuple(null, Map.of("app.kubernetes.io/part-of", "llm")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "fleets: [{hpa: chat}] | hpa: must be NAMESPACE/NAME",
        "fleets: [{hpa: llm/../chat}] | hpa: must be NAMESPACE/NAME",
        "fleets: [{hpa: llm/chat, slo: 2s}] | prometheus.latency: is required with slo",
        "fleets: [{hpa: llm/chat, prometheus: {latency: x}}] | prometheus.url: is required",
        "fleets: [{hpa: llm/chat, kubeconfig: /no/such/file}] | kubeconfig: must exist",
        "discovery: [{labels: {team: llm}}] | namespace: is required",
        "discovery: [{namespace: llm, labels: {team: llm-*}}] | labels: must be Kubernetes labels",
        "discovery: [{namespace: llm, slo: 2s}] | slo: needs a latency query",
        "kubernetes: {tolerance: 10} | tolerance: must be a number"
      })
  void aMistakeIsNamed(String yaml, String problem) {
    assertThatThrownBy(() -> ConfigFile.parse(yaml)).hasMessageContaining(problem);
  }

  @Test
  void theClientIsNotLoadedWithoutAKubernetesFleet() {
    Path config =
        Scratch.file(
            "fleetwatch.yaml",
            "fleets: [{resource: chat, prometheus: {url: \"http://127.0.0.1:%d\", desired: a, ready: b}}]"
                .formatted(Ports.free()));

    try (Child doctor =
        Child.java(List.of("-verbose:class"), Main.class, "doctor", "--config", config)) {
      doctor.awaitExit();
      assertThat(doctor.log().lines().map(line -> line.replaceAll(" source: .*", "")))
          .anyMatch(line -> line.endsWith("KubernetesSourceConfig"))
          .anyMatch(line -> line.contains("Can't reach Prometheus"))
          .noneMatch(line -> line.contains("io.fabric8") || line.contains("tools.jackson"));
    }
  }
}
