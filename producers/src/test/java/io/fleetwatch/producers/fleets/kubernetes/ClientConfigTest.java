package io.fleetwatch.producers.fleets.kubernetes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.testing.Scratch;
import org.junit.jupiter.api.Test;

/** Left to itself, the client would go to some other cluster in each of these cases. */
class ClientConfigTest {
  private static final String ONE_CLUSTER =
      """
      apiVersion: v1
      kind: Config
      current-context: "%s"
      contexts: [{name: dev, context: {cluster: dev}}]
      clusters: [{name: dev, cluster: {server: "http://127.0.0.1:9"}}]
      """;

  @Test
  void aMisspeltContextIsNotTheCurrentOne() {
    assertRefused(ONE_CLUSTER.formatted("dev"), "prod", "There is no context named prod");
  }

  @Test
  void aFileThatLeadsToNoClusterIsRefused() {
    assertRefused(ONE_CLUSTER.formatted(""), null, "No Kubernetes cluster is configured");
    assertRefused(
        ONE_CLUSTER.formatted("dev").replace("{cluster: dev}", "{cluster: gone}"),
        null,
        "No Kubernetes cluster is configured");
  }

  @Test
  void aBrokenFileIsNotQuoted() {
    assertRefused("users: [{user: {token: hush}", null, "Check it with kubectl config view");
  }

  private static void assertRefused(String kubeconfig, String context, String words) {
    ClusterAccess access = new ClusterAccess(Scratch.file("kubeconfig", kubeconfig), context);

    assertThatThrownBy(() -> ClientConfig.of(access))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("hush");
  }
}
