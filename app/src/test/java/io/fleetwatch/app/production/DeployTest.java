package io.fleetwatch.app.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What can be checked in deploy/ without a Docker engine or a cluster. */
class DeployTest {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final Map<String, String> SECRET =
      Map.of(
          "KAFKA_BOOTSTRAP_SERVERS",
          "kafka:9092",
          "SCHEMA_REGISTRY_URL",
          "http://registry",
          "FLEETWATCH_TOKEN",
          "t");

  @Test
  void composeResolvesAndEveryMountExists() throws IOException {
    JsonNode stack =
        render(Programs.require("docker-compose"), "-f", "../deploy/compose/compose.yaml", "config")
            .get(0);

    assertThat(stack.get("services").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder(
            "kafka", "registry", "fleetwatch", "prometheus", "alertmanager", "grafana");
    assertThat(stack.findParents("source"))
        .filteredOn(mount -> mount.path("type").asText().equals("bind"))
        .hasSize(5)
        .allSatisfy(mount -> assertThat(Path.of(mount.get("source").asText())).exists());
    assertThat(stack.findParents("published"))
        .hasSize(4)
        .allSatisfy(port -> assertThat(port.path("host_ip").asText()).isEqualTo("127.0.0.1"));
    assertThat(
            ConfigFile.parse(Files.readString(Path.of("../deploy/compose/fleetwatch.yaml")), SECRET)
                .http()
                .token())
        .isPresent();
  }

  @Test
  void theServiceIsProbedOnThePortThatItsConfigurationOpens() throws IOException {
    List<JsonNode> objects = example();
    JsonNode pod = only(objects, "StatefulSet", "fleetwatch").at("/spec/template/spec");

    Config config = mountedConfig(objects, pod, SECRET);

    assertThat(config.http().mayListenOn(config.http().listen())).isTrue();
    assertThat(pod.at("/containers/0/ports/0/containerPort").asInt())
        .isEqualTo(config.http().listen().port());
    assertThat(pod.at("/containers/0").findValuesAsText("path"))
        .containsExactlyInAnyOrder("/healthz", "/healthz", "/readyz/web");
  }

  @Test
  void theSidecarIsAddedToALabelledDeploymentAndTakesItsTraffic() throws IOException {
    List<JsonNode> objects = example();
    JsonNode pod = only(objects, "Deployment", "chat").at("/spec/template/spec");
    Map<String, String> environment = new HashMap<>(SECRET);
    environment.putAll(Map.of("TAP_DEPLOYMENT", "chat", "POD_NAME", "chat-1"));

    Config config = mountedConfig(objects, pod, environment);

    assertThat(pod.at("/initContainers/0/args")).hasToString("[\"serve\",\"--roles\",\"tap\"]");
    assertThat(pod.at("/initContainers/0/env").findValuesAsText("name"))
        .contains("TAP_DEPLOYMENT", "POD_NAME");
    assertThat(only(objects, "Service", "chat").at("/spec/ports/0/targetPort").asInt())
        .isEqualTo(config.deployments().get(0).tap().orElseThrow().listen().port());
  }

  @Test
  void theVllmExamplePostsToTheServiceAndMountsItsOffSwitch() throws IOException {
    List<JsonNode> objects =
        render(Programs.require("kustomize"), "build", "../deploy/kubernetes/vllm");
    JsonNode server = only(objects, "Deployment", "chat").at("/spec/template/spec/containers/0");

    assertThat(server.get("env").findValuesAsText("value"))
        .contains(
            "http://fleetwatch:" + only(objects, "Service", "fleetwatch").at("/spec/ports/0/port"),
            server.at("/volumeMounts/0/mountPath").asText() + "/off");
  }

  @Test
  void theRuleForVllmsMetricsPassesItsTest() {
    try (Child promtool =
        Child.of(Programs.require("promtool"), "test", "rules", "../deploy/vllm/vllm.test.yml")) {
      assertThat(promtool.awaitExit()).as(promtool.log()).isZero();
    }
  }

  private static List<JsonNode> example() throws IOException {
    return render(Programs.require("kustomize"), "build", "../deploy/kubernetes/example");
  }

  private static Config mountedConfig(
      List<JsonNode> objects, JsonNode pod, Map<String, String> environment) {
    JsonNode map = only(objects, "ConfigMap", pod.findValue("configMap").get("name").asText());
    return ConfigFile.parse(map.at("/data/fleetwatch.yaml").asText(), environment);
  }

  private static JsonNode only(List<JsonNode> objects, String kind, String name) {
    return objects.stream()
        .filter(
            object ->
                object.get("kind").asText().equals(kind)
                    && object.at("/metadata/name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static List<JsonNode> render(Object... command) throws IOException {
    try (Child tool = new Child(SECRET, List.of(command))) {
      assertThat(tool.awaitExit()).as(tool.log()).isZero();
      return YAML.readerFor(JsonNode.class).<JsonNode>readValues(tool.log()).readAll();
    }
  }
}
