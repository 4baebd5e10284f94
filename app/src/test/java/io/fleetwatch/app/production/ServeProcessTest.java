package io.fleetwatch.app.production;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How a real {@code serve} process starts, dies and stops. */
class ServeProcessTest {
  private static final String EXCHANGE =
      """
      {"id": "%s", "request": {"temperature": 0}, "response": {"choices": [{"index": 0, "logprobs": {"content": [\
      {"token": "b", "logprob": -2, "top_logprobs": [{"token": "a", "logprob": -0.2}, {"token": "b", "logprob": -2}]}]}}]}}
      """;

  private final Path data = Scratch.folder();
  private final String listen = "127.0.0.1:" + Ports.free();

  @Test
  void anEmbeddedServeKeepsEveryAcknowledgedFindingOnceThroughSigkill() {
    List<String> ids = IntStream.range(0, 40).mapToObj(i -> "e-" + i).toList();
    try (Child killed = serve().untilLogged("Fleetwatch is ready")) {
      ids.subList(0, 20).forEach(this::post);
      eventually(() -> assertThat(listed("violations")).hasSize(20));
      ids.subList(20, 40).forEach(this::post);
      killed.kill();
    }

    try (Child restarted = serve().untilLogged("Fleetwatch is ready")) {
      post(ids.get(0));
      post("last");
      eventually(() -> assertThat(listed("violations")).hasSize(41));
      eventually(
          () ->
              assertThat(listed("replicas"))
                  .map(item -> item.at("/counts/violations/greedy").asInt())
                  .containsExactly(41));
      assertThat(Cli.run("tail", "violations", "--data", data).jsonLines())
          .map(line -> line.at("/value/exchange_id").asText())
          .hasSize(41)
          .containsAll(ids);

      Cli second = Cli.run("serve", "--data", data, "--listen", "127.0.0.1:0");
      assertThat(second.code()).isEqualTo(2);
      assertThat(second.err()).contains("Another Fleetwatch is using the data folder " + data);

      assertThat(restarted.terminate()).as(restarted.log()).isZero();
    }
  }

  @Test
  void aSettingThatKafkaStreamsRefusesEndsTheStart() {
    Path config =
        Scratch.file(
            "f.yaml",
            TestCluster.newInstallation() + "streams: {properties: {commit.interval.ms: soon}}");

    Cli serve =
        Cli.run(
            "serve", "--config", config, "--data", data, "--listen", listen, "--roles", "streams");

    assertThat(serve.code()).isEqualTo(2);
    assertThat(serve.err()).contains("Can't start the audit topology", "commit.interval.ms");
  }

  @Test
  void withKafkaAwayItIsAliveButNotReadyAndStillStopsCleanly() {
    String away =
        "kafka: {bootstrap.servers: '127.0.0.1:%1$d', default.api.timeout.ms: 1000, request.timeout.ms: 1000}\nschema_registry: {schema.registry.url: 'http://127.0.0.1:%1$d'}";
    try (Child serve =
        serve("--config", Scratch.file("f.yaml", away.formatted(Ports.free())))
            .untilLogged("Waiting for Kafka")) {
      assertThat(Http.get("http://" + listen + "/healthz").status()).isEqualTo(200);
      assertThat(Http.get("http://" + listen + "/readyz").body())
          .contains("\"ready\":false", "Kafka and the schema registry");
      assertThat(
              Http.post("http://" + listen + "/api/v1/exchanges", EXCHANGE.formatted("a")).status())
          .isEqualTo(503);

      assertThat(serve.terminate()).isZero();
    }
  }

  private Child serve(Object... more) {
    return Cli.spawn(
        Stream.concat(Stream.of("serve", "--data", data, "--listen", listen), Stream.of(more))
            .toArray());
  }

  private void post(String id) {
    assertThat(Http.post("http://" + listen + "/api/v1/exchanges", EXCHANGE.formatted(id)).status())
        .isEqualTo(202);
  }

  private JsonNode listed(String list) {
    return Http.get("http://" + listen + "/api/v1/" + list + "?limit=1000").json().get("items");
  }
}
