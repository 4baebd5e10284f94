package io.fleetwatch.app.real.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Patience;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** All of {@code deploy/kubernetes}, applied to a real API server. No container runs. */
class ManifestsIT {
  private static final String DEPLOY = "../deploy/kubernetes/";

  private static ControlPlane cluster;
  private static Workload chat;

  @BeforeAll
  static void begin() {
    cluster = new ControlPlane(Duration.ofSeconds(2), /* leased= */ false);
    cluster.kubectl("apply", "-f", DEPLOY + "rbac.yaml");
    chat = new Workload(cluster, "watched");
    chat.load(18);
    cluster.apply(
        Workload.NAMESPACE_MANIFEST
            + chat.deployment(2, false)
            + chat.hpa(2, 4, chat.externalMetric(10), "null"));
  }

  @AfterAll
  static void end() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void theSidecarsExampleGivesAPodWithTheTap() {
    install("example", "baseline");

    assertThat(pod("example", "app=chat").at("/spec/initContainers/0/restartPolicy").asText())
        .isEqualTo("Always");
  }

  @Test
  void theVllmExampleGivesAPodThatReportsToTheService() {
    install("vllm", "baseline");

    assertThat(pod("vllm", "app=chat").at("/spec/containers/0/env").findValuesAsText("value"))
        .contains("http://fleetwatch:8080");
  }

  @Test
  void thePodsAccountWatchesAFleetOnceItIsBoundAndCanWriteNothing() throws IOException {
    install("base", "restricted");
    String account =
        pod("base", "app.kubernetes.io/name=fleetwatch").at("/spec/serviceAccountName").asText();
    Path kubeconfig =
        ControlPlane.kubeconfig(
            cluster.url(), cluster.kubectl("-n", "base", "create", "token", account));
    String yaml =
        "fleets: [{hpa: llm/watched, poll_interval: 2s, kubeconfig: \"%s\"}]".formatted(kubeconfig);

    Cli unbound = Cli.run("doctor", "--config", Scratch.file("fleetwatch.yaml", yaml));
    assertThat(unbound.code()).isNotZero();
    assertThat(unbound.out()).contains("get horizontalpodautoscalers.autoscaling in namespace llm");

    cluster.kubectl(
        "create",
        "clusterrolebinding",
        "fleetwatch",
        "--clusterrole=fleetwatch",
        "--serviceaccount=base:fleetwatch");
    assertSeesAScaleOut(yaml);
    assertOnlyReads(kubeconfig);
  }

  private static void assertSeesAScaleOut(String yaml) throws IOException {
    int before = cluster.audit().calls().size();
    try (PagedServe serve = new PagedServe(yaml, "{}")) {
      eventually(() -> assertThat(lastPoll(serve).path("current").asInt()).isEqualTo(2));
      chat.load(40);
      eventually(() -> assertThat(lastPoll(serve).path("current").asInt()).isEqualTo(4));
    }
    assertThat(cluster.audit().calls().stream().skip(before))
        .filteredOn(call -> call.user().equals("system:serviceaccount:base:fleetwatch"))
        .isNotEmpty()
        .noneMatch(call -> call.status() == 403);
  }

  private static void assertOnlyReads(Path kubeconfig) {
    try (KubernetesClient client =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
            .build()) {
      assertThatThrownBy(
              () -> client.raw("/apis/apps/v1/namespaces/llm/deployments/watched", "DELETE", null))
          .hasMessageContaining("cannot delete resource");
      JsonNode review =
          Http.parse(
              cluster.kubectl(
                  "--kubeconfig",
                  kubeconfig.toString(),
                  "create",
                  "--validate=false",
                  "-o",
                  "json",
                  "-f",
                  Scratch.file(
                          "review.yaml",
                          "apiVersion: authorization.k8s.io/v1\nkind: SelfSubjectRulesReview\nspec: {namespace: llm}")
                      .toString()));
      // Every account may create a review of its own rights.
      List<JsonNode> rules =
          review
              .at("/status/resourceRules")
              .valueStream()
              .filter(rule -> !rule.at("/resources/0").asText().startsWith("selfsubject"))
              .toList();
      assertThat(rules.stream().flatMap(rule -> rule.path("verbs").valueStream()))
          .extracting(JsonNode::asText)
          .containsOnly("get", "list", "watch");
      assertThat(rules.toString()).doesNotContain("secrets", "configmaps", "*");
    }
  }

  /** Into a namespace of the folder's name, which admits only pods of that security standard. */
  private static void install(String folder, String standard) {
    cluster.apply(
        """
        apiVersion: v1
        kind: Namespace
        metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %s}}
        """
            .formatted(folder, standard));
    assertThat(cluster.kubectl("-n", folder, "apply", "--validate=strict", "-k", DEPLOY + folder))
        .doesNotContain("Warning");
  }

  private static JsonNode pod(String namespace, String label) {
    String path = "/api/v1/namespaces/%s/pods?labelSelector=%s".formatted(namespace, label);
    eventually(() -> assertThat(cluster.get(path).path("items")).isNotEmpty());
    return cluster.get(path).at("/items/0");
  }

  private static JsonNode lastPoll(PagedServe serve) {
    return serve.list("fleets", chat.resource()).get(0).path("last_poll");
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Patience.LIMIT).ignoreExceptions().untilAsserted(assertion);
  }
}
