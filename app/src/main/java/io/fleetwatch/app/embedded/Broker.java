package io.fleetwatch.app.embedded;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real Kafka node, broker and KRaft controller in one, on loopback. */
public final class Broker implements AutoCloseable {
  private final KafkaRaftServer server;
  private final String address;

  private Broker(KafkaRaftServer server, String address) {
    this.server = server;
    this.address = address;
  }

  /** A cluster of one, on free ports. */
  public static Broker start(Path folder) {
    return start(folder, Uuid.randomUuid().toString(), listeners(freePort(), freePort()));
  }

  /** A node of any cluster. The id is used only when the folder is new. */
  public static Broker start(Path folder, String clusterId, Map<String, String> own) {
    Map<String, String> settings = defaults(folder);
    settings.putAll(own);
    KafkaConfig config = new KafkaConfig(settings, false);
    if (!Files.exists(folder.resolve("meta.properties"))) {
      format(folder, clusterId, config.nodeId());
    }
    KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
    RepairedBrokerServer.putInto(server);
    Broker broker =
        new Broker(
            server,
            Objects.requireNonNull(settings.get("listeners")).replaceAll("^\\w+://|,.*", ""));
    try {
      server.startup();
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      broker.close();
      throw new KafkaException("The embedded broker failed to start in " + folder, e);
    }
    return broker;
  }

  public static Map<String, String> listeners(int port, int controllerPort) {
    return Map.of(
        "listeners",
        "PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d".formatted(port, controllerPort),
        "controller.quorum.voters",
        "1@127.0.0.1:" + controllerPort);
  }

  /** The quorum's address must be known before it is bound, so port 0 won't do. */
  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The first listener, as HOST:PORT. */
  public String address() {
    return address;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static Map<String, String> defaults(Path folder) {
    Map<String, String> settings = new HashMap<>();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("log.dirs", folder.toAbsolutePath().toString());
    settings.put("auto.create.topics.enable", "false");
    for (String topic :
        List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
      settings.put(topic + ".replication.factor", "1");
      settings.put(topic + ".num.partitions", "1");
    }
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("share.coordinator.state.topic.min.isr", "1");
    settings.put("group.initial.rebalance.delay.ms", "0");
    // Starting and stopping each take a few heartbeats.
    settings.put("broker.heartbeat.interval.ms", "500");
    // The node shares a JVM with the pipeline, so it is sized well below Kafka's defaults.
    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "4");
    settings.put("background.threads", "2");
    settings.put("group.coordinator.threads", "1");
    settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(16 << 20));
    settings.put("log.index.size.max.bytes", Integer.toString(1 << 20));
    // Only closed segments are compacted or deleted.
    settings.put("log.segment.bytes", Integer.toString(64 << 20));
    settings.put("log.roll.hours", "24");
    return settings;
  }

  private static void format(Path folder, String clusterId, int nodeId) {
    String path = folder.toAbsolutePath().toString();
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
          .setNodeId(nodeId)
          .setClusterId(clusterId)
          .setControllerListenerName("CONTROLLER")
          .setMetadataLogDirectory(path)
          .addDirectory(path)
          .run();
    } catch (Exception e) {
      throw new KafkaException("Can't prepare " + folder + " for the embedded broker", e);
    }
  }
}
