package io.fleetwatch.app.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.Main;
import io.fleetwatch.app.testing.SmallDisk;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;

/** A {@code serve} process with a disk and a network of its own, which outlast its restarts. */
final class ServeInstance implements AutoCloseable {
  final SmallDisk disk = new SmallDisk(256);
  final BrokerLink link;

  private final Path data = disk.resolve("data");
  private final int port = Ports.free();
  private final String yaml;
  private String clientId;
  private Child process;

  /** The configuration has {@code CLIENT_ID} where each start's own name goes. */
  ServeInstance(BrokerLink link, String yaml) {
    this.link = link;
    this.yaml = yaml;
  }

  void start() throws IOException {
    // An instance with no canary runs the drift topology only where it has run before.
    Files.createDirectories(data.resolve("streams/fleetwatch-drift"));
    clientId = UUID.randomUUID().toString();
    process =
        Child.java(
            List.of("-Xmx512m", "-Xms128m", "-DFLEETWATCH_KAFKA_LOG=WARN"),
            Main.class,
            "serve",
            "--config",
            Scratch.file("f.yaml", yaml.replace("CLIENT_ID", clientId)),
            "--data",
            data,
            "--listen",
            "127.0.0.1:" + port,
            "--roles",
            "streams,notify");
  }

  Child process() {
    return process;
  }

  boolean owns(String memberClientId) {
    return memberClientId.startsWith(clientId);
  }

  /** What the transactional ids of its token audit contain. */
  String auditId() throws IOException {
    Path metadata = data.resolve("streams/fleetwatch-audit/kafka-streams-process-metadata");
    String json = Files.readString(metadata);
    assertThat(json).as("the instance has written its id").endsWith("}");
    return Http.parse(json).get("processId").asText();
  }

  Http.Response readiness() {
    return Http.get("http://127.0.0.1:" + port + "/readyz");
  }

  void signal(String name) {
    try (Child kill = Child.of("bash", "-c", "kill -" + name + " " + process.pid())) {
      assertThat(kill.awaitExit()).as(kill.log()).isZero();
    }
  }

  void deleteState() throws IOException {
    Utils.delete(data.toFile());
  }

  @Override
  public void close() {
    if (process != null) {
      process.close();
    }
    disk.close();
  }
}
