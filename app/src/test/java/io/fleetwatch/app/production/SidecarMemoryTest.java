package io.fleetwatch.app.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fleetwatch.app.Main;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.simulator.llm.MixedTraffic;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The tap with the sidecar manifest's JVM options, held to the manifest's memory limit. */
class SidecarMemoryTest {
  private static final int REQUESTS = Integer.getInteger("sidecar.requests", 512);

  @Test
  void withKafkaAwayTheTapIsReadyAndServesWithinItsLimit() throws Exception {
    Programs.requireFile(Path.of("/proc/self/status"));
    JsonNode container =
        new YAMLMapper()
            .readTree(new File("../deploy/kubernetes/tap-sidecar/sidecar.yaml"))
            .at("/spec/template/spec/initContainers/0");
    List<String> options = new ArrayList<>(List.of("-XX:TieredStopAtLevel=4"));
    container.get("env").findValuesAsText("value").stream()
        .filter(value -> value.startsWith("-X"))
        .forEach(value -> options.addAll(List.of(value.split(" "))));
    long limit =
        Long.parseLong(container.at("/resources/limits/memory").asText().replace("Mi", ""));
    int tapPort = Ports.free();
    String api = "127.0.0.1:" + Ports.free();

    // The registry is up, so that the producer is opened and its buffers count.
    try (SimulatedLlm server = new SimulatedLlm("m", 1, Duration.ZERO)) {
      String yaml =
          """
          kafka: {bootstrap.servers: "127.0.0.1:%d"}
          schema_registry: {schema.registry.url: "%s"}
          deployments: [{name: chat, tap: {listen: "127.0.0.1:%d", upstream: "%s", threads: 2}}]
          """
              .formatted(
                  Ports.free(), TestCluster.endpoints().registryUrl(), tapPort, server.uri());
      try (Child tap =
          Child.java(
              options,
              Main.class,
              "serve",
              "--roles",
              "tap",
              "--config",
              Scratch.file("f.yaml", yaml),
              "--data",
              Scratch.folder(),
              "--listen",
              api)) {
        tap.untilLogged("Fleetwatch is ready");

        int answered =
            new MixedTraffic(REQUESTS, 256, 200, 0.8)
                .sendTo(URI.create("http://127.0.0.1:" + tapPort));

        assertThat(answered).isEqualTo(REQUESTS);
        assertThat(Http.get("http://" + api + "/readyz").status()).isEqualTo(200);
        assertThat(tap.memoryMib("VmHWM")).isLessThan(limit);
        System.out.printf("requests=%d peak_rss_mib=%d%n", REQUESTS, tap.memoryMib("VmHWM"));
        Http.get("http://" + api + "/metrics")
            .body()
            .lines()
            .filter(line -> line.matches("fleetwatch_tap_(queued|dropped_records).*"))
            .forEach(System.out::println);
      }
    }
  }
}
