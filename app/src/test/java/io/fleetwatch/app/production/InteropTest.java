package io.fleetwatch.app.production;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Other people's registry, client and serde. */
class InteropTest {
  private static Child apicurio;
  private static String apicurioUrl;

  @AfterAll
  static void stop() {
    if (apicurio != null) {
      apicurio.close();
    }
  }

  @Test
  void confluentsClientWorksThroughTheDefaultRegistry() {
    Path python = Programs.requireTool("tools/bin/python");
    try (Pipeline pipeline = Pipeline.start("", Role.STREAMS)) {
      exchangeWithConfluentsClient(python, pipeline, "prefix", "header");
    }
  }

  @Test
  void confluentsClientWorksThroughApicurio() {
    Path python = Programs.requireTool("tools/bin/python");
    try (Pipeline pipeline = Pipeline.configured(onApicurio(), Role.STREAMS)) {
      exchangeWithConfluentsClient(python, pipeline, "prefix");

      assertThat(Cli.run("doctor", "--config", pipeline.configFile()).out())
          .contains("schemas are registered")
          .doesNotContain("FAIL");
    }
  }

  @Test
  void apicuriosSerdeWorksAsAPlugIn() {
    String installation = onApicurio();
    assertThat(Cli.run("setup", "--config", Scratch.file("f.yaml", installation)).code()).isZero();
    String serde =
        """
        serde:
          class: io.apicurio.registry.serde.avro.AvroSerde
          path: %s
          properties:
            apicurio.registry.url: %s/apis/registry/v2
            apicurio.registry.find-latest: true
            apicurio.registry.use-specific-avro-reader: true
        """
            .formatted(Programs.requireTool("apicurio-serde"), apicurioUrl);
    try (Pipeline pipeline = Pipeline.configured(installation + serde, Role.STREAMS)) {
      Sample.runThrough(pipeline.cluster());

      // Apicurio's serde names the schema in a header of its own, where ours would write a prefix.
      Cluster own =
          new Cluster(ConfigFile.parse(installation).cluster(), pipeline.cluster().endpoints());
      assertThat(new Committed(own).all(Topics.RANKINGS)).isEmpty();
    }
  }

  private static void exchangeWithConfluentsClient(
      Path python, Pipeline pipeline, String... framings) {
    Cluster cluster = pipeline.cluster();
    Sample.runThrough(cluster);
    for (String framing : framings) {
      confluent(python, cluster, List.of("produce", cluster.wire().name(Topics.TOKENS), framing));
    }
    eventually(() -> assertThat(pipeline.all(Topics.VIOLATIONS)).hasSize(1 + framings.length));

    List<String> topics = Sample.OUTPUTS.stream().map(cluster.wire()::name).toList();
    List<String> read = new ArrayList<>(List.of("read"));
    read.addAll(topics);
    List<JsonNode> records = confluent(python, cluster, read);

    assertThat(records).map(record -> record.get("topic").asText()).containsAll(topics);
    assertThat(records).map(record -> record.at("/value/winner").asText()).contains("quick");
    assertThat(records)
        .filteredOn(
            record ->
                record.at("/value/deployment").asText().equals("python")
                    && record.get("value").has("violations"))
        .map(
            record ->
                record.at("/value/exchange_id").asText()
                    + "@"
                    + record.at("/value/violations/0/position"))
        .containsExactlyInAnyOrderElementsOf(
            List.of(framings).stream().map(framing -> framing + "@1").toList());
  }

  private static List<JsonNode> confluent(Path python, Cluster cluster, List<String> arguments) {
    List<Object> command =
        new ArrayList<>(
            List.of(
                python,
                "src/test/python/confluent_client.py",
                cluster.endpoints().bootstrapServers(),
                cluster.endpoints().registryUrl()));
    command.addAll(arguments);
    try (Child client = Child.of(command.toArray())) {
      assertThat(client.awaitExit()).as(client.log()).isZero();
      return client.log().lines().filter(line -> line.startsWith("{")).map(Http::parse).toList();
    }
  }

  private static String onApicurio() {
    if (apicurio == null) {
      Path jar = Programs.requireTool("apicurio/apicurio-registry-app-2.3.1.Final-runner.jar");
      int port = Ports.free();
      apicurioUrl = "http://127.0.0.1:" + port;
      apicurio =
          Child.of(
                  Path.of(System.getProperty("java.home"), "bin", "java"),
                  "-XX:TieredStopAtLevel=1",
                  "-Xmx512m",
                  "-Dquarkus.http.host=127.0.0.1",
                  "-Dquarkus.http.port=" + port,
                  "-jar",
                  jar)
              .until(() -> Http.get(apicurioUrl + "/apis/ccompat/v6/subjects").status() == 200);
    }
    return TestCluster.newInstallation(
        Endpoints.of(TestCluster.endpoints().bootstrapServers(), apicurioUrl + "/apis/ccompat/v6"));
  }
}
