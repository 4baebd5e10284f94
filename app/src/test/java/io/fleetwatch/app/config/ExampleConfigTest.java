package io.fleetwatch.app.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.Certificate;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the example configuration, which is the reference for every key, to the reader. */
class ExampleConfigTest {
  private static final Map<String, String> ENVIRONMENT = new HashMap<>();

  /** Keys that several blocks share, and the one place where the example has them. */
  private static final Map<String, String> SHOWN_AT =
      Map.of(
          "^(fleets|discovery|deployments\\.\\w+)\\.(region|role_arn|external_id)$", "aws.$2",
          "^(fleets|discovery)\\.(kubeconfig|context|cluster|sync_period|tolerance)$",
              "kubernetes.$2",
          "^discovery\\.(?!(name|tags|kinds|namespace|labels)$)", "fleets.",
          "^fleets\\.(demand|latency)\\.", "fleets.load.");

  private static String example;

  @BeforeAll
  static void read() throws IOException {
    example = Files.readString(Path.of("../deploy/fleetwatch.example.yaml"));
    for (String file : List.of("CA_FILE", "TLS_CERTIFICATE", "TLS_KEY", "KUBECONFIG")) {
      ENVIRONMENT.put(file, Certificate.LOOPBACK.certificate().toString());
    }
    for (String secret :
        List.of(
            "CHAT_KEY",
            "EXTERNAL_ID",
            "FLEETWATCH_TOKEN",
            "KAFKA_PASSWORD",
            "WEBHOOK_SECRET",
            "WEBHOOK_TOKEN")) {
      ENVIRONMENT.put(secret, "0123456789abcdef");
    }
    ENVIRONMENT.put("POD_NAME", "chat-0");
    ENVIRONMENT.put("PLUGIN_FOLDER", ".");
    ENVIRONMENT.put("REGISTRY_LOGIN", "a:b");
    ENVIRONMENT.put("SLACK_WEBHOOK", "https://slack.example/x");
  }

  @Test
  void showsEveryKeyThatIsRead() {
    List<String> problems = new ArrayList<>();
    Set<String> shown = new TreeSet<>();
    Set<String> asked = new TreeSet<>();
    JsonNode tree =
        new YamlTree(ENVIRONMENT, problems).read(new ByteArrayInputStream(example.getBytes(UTF_8)));

    Config.read(new Section("", watched(tree, "", shown, asked), problems));

    assertThat(problems).isEmpty();
    assertThat(asked)
        .contains("audit.window", "alerts.webhook.name", "deployments.tap.inject_logprobs.fraction")
        .filteredOn(key -> !key.startsWith("topics.settings."))
        .filteredOn(
            key ->
                !shown.contains(key)
                    && SHOWN_AT.entrySet().stream()
                        .map(shared -> key.replaceFirst(shared.getKey(), shared.getValue()))
                        .noneMatch(shown::contains))
        .isEmpty();
  }

  @Test
  void everyUnmarkedValueIsTheDefault() {
    String marked = example.replaceAll("(?m)^ +\\w+: (?!.*# (required|example)$).+\n", "");
    assertThat(marked).doesNotContain("max_items:").contains("public_url:");

    Config stated = ConfigFile.parse(example, ENVIRONMENT);
    Config defaults = ConfigFile.parse(marked, ENVIRONMENT);

    assertThat(stated)
        .usingRecursiveComparison()
        .ignoringFields("cluster.tokenPartitions", "cluster.otherPartitions")
        .isEqualTo(defaults);
    for (var topic : List.of(Topics.TOKENS, Topics.ALERTS, Topics.CAPACITY)) {
      assertThat(stated.cluster().partitions(topic))
          .isEqualTo(defaults.cluster().partitions(topic));
    }
  }

  /** A copy of the tree that notes the path of each key that it has, and each that is asked for. */
  private static JsonNode watched(
      JsonNode node, String path, Set<String> shown, Set<String> asked) {
    if (node.isArray()) {
      ArrayNode items = JsonNodeFactory.instance.arrayNode();
      node.forEach(item -> items.add(watched(item, path, shown, asked)));
      return items;
    }
    if (!node.isObject()) {
      return node;
    }
    Map<String, JsonNode> members =
        new LinkedHashMap<>() {
          @Override
          public @Nullable JsonNode get(Object key) {
            asked.add(path + key);
            return super.get(key);
          }
        };
    node.forEachEntry(
        (key, value) -> {
          shown.add(path + key);
          members.put(key, watched(value, path + key + ".", shown, asked));
        });
    return new ObjectNode(JsonNodeFactory.instance, members);
  }
}
