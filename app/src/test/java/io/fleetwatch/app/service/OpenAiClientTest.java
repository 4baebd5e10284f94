package io.fleetwatch.app.service;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.embedded.Broker;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.LlamaServer;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import io.micrometer.core.instrument.Counter;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** OpenAI's own client must not be able to tell the tap from the server. */
class OpenAiClientTest {
  private static final Path SCRIPTS = Path.of("src/test/node");

  private final String watching = "127.0.0.1:" + Ports.free();
  private final String injecting = "127.0.0.1:" + Ports.free();

  @Test
  void getsTheSameResultsWithInjectionOffAndOnAndWithTheBrokerStopped() {
    Path node = Programs.require("node");
    Programs.requireFile(SCRIPTS.resolve("node_modules/openai"));
    URI llama = LlamaServer.healthy();
    Broker broker = Broker.start(Scratch.folder());
    try (Pipeline taps = Pipeline.configured(configuration(broker, llama), Role.TAP)) {
      try (broker) {
        assertThat(Cli.run("setup", "--config", taps.configFile()).code()).isZero();

        assertIndistinguishable(node, llama);

        // Two greedy chats, a completion and the invalid request, streamed and not.
        assertThat(count(taps, "injections", "injecting")).isEqualTo(8);
        eventually(
            () -> assertThat(count(taps, "published.tokens", "injecting")).isGreaterThan(200));
      }

      assertIndistinguishable(node, llama);

      assertThat(taps.get("/readyz").status()).isEqualTo(200);
      eventually(() -> assertThat(count(taps, "dropped.tokens", "injecting")).isPositive());
    }
  }

  private void assertIndistinguishable(Path node, URI llama) {
    try (Child client =
        Child.of(
            node,
            SCRIPTS.resolve("calls.js"),
            llama + "/v1",
            "http://" + watching + "/v1",
            "http://" + injecting + "/v1")) {
      assertThat(client.awaitExit()).as(client::log).isZero();
      List<JsonNode> results =
          client.log().lines().filter(line -> line.startsWith("{")).map(Http::parse).toList();
      JsonNode direct = results.get(0);
      assertThat(direct.path("greedy chat, stream true").size()).isGreaterThan(20);
      assertThat(direct.path("invalid chat, stream false").path("status").asInt())
          .isGreaterThanOrEqualTo(400);
      assertThat(results).hasSize(3);
      for (JsonNode tapped : results) {
        direct
            .properties()
            .forEach(
                call ->
                    assertThat(tapped.get(call.getKey()))
                        .as(call.getKey())
                        .isEqualTo(call.getValue()));
      }
    }
  }

  private String configuration(Broker broker, URI llama) {
    return """
        kafka: {bootstrap.servers: "%s", request.timeout.ms: 2000, delivery.timeout.ms: 4000}
        schema_registry: {schema.registry.url: "%s"}
        topics: {prefix: openai, token_partitions: 1, partitions: 1}
        deployments:
          - {name: watching, engine: llamacpp, tap: {listen: "%s", upstream: "%s"}}
          - {name: injecting, engine: llamacpp, tap: {listen: "%s", upstream: "%s", inject_logprobs: 1}}
        """
        .formatted(
            broker.address(),
            TestCluster.endpoints().registryUrl(),
            watching,
            llama,
            injecting,
            llama);
  }

  private static double count(Pipeline taps, String meter, String deployment) {
    return taps
        .services()
        .meters()
        .get("fleetwatch.tap." + meter)
        .tag("deployment", deployment)
        .counters()
        .stream()
        .mapToDouble(Counter::count)
        .sum();
  }
}
