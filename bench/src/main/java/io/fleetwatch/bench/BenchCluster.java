package io.fleetwatch.bench;

import io.fleetwatch.app.embedded.Broker;
import io.fleetwatch.app.embedded.Registry;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.utils.Utils;

/** The broker, registry and scratch folder that every comparison shares, all on loopback. */
final class BenchCluster implements AutoCloseable {
  static final int HEAP_MEGABYTES = 512;

  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Path folder = Files.createTempDirectory("fleetwatch-bench");
  private final Vertx vertx = Vertx.vertx();
  private final Broker broker = Broker.start(folder.resolve("kafka"));
  private final Registry registry = new Registry(vertx, folder.resolve("schemas.json"), 0);
  private final HttpClient http = HttpClient.newHttpClient();

  BenchCluster() throws IOException {}

  Path folder() {
    return folder;
  }

  Vertx vertx() {
    return vertx;
  }

  /** Creates some of the catalogue's topics under a prefix, as {@code serve} would. */
  Installation site(String prefix, List<Topic<?>> topics) throws Exception {
    Installation site = new Installation(broker.address(), registry.url(), prefix);
    for (Topic<?> topic : topics) {
      create(site, new Topics(prefix).name(topic), topic);
    }
    return site;
  }

  /** Creates a topic with another's partitions and settings. */
  static void create(Installation site, String name, Topic<?> like) throws Exception {
    try (Admin admin = site.admin()) {
      NewTopic topic = new NewTopic(name, like.partitions(), (short) 1).configs(like.settings());
      admin.createTopics(List.of(topic)).all().get();
      // This waits for leaders. A first batch that one refused would stay out of sequence.
      InputProgress.ends(admin, name, like.partitions());
    }
  }

  /** Starts the real {@code serve} with more configuration, and waits until it is ready. */
  MeasuredProcess serve(Installation site, String roles, String yaml) throws Exception {
    return serve(site, roles, yaml, MeasuredProcess.THIS_BUILD);
  }

  /** The same, from another build. */
  MeasuredProcess serve(Installation site, String roles, String yaml, Path home) throws Exception {
    Path data = folder.resolve(site.prefix());
    Path config = folder.resolve(site.prefix() + ".yaml");
    Files.writeString(
        config,
        """
        kafka: {bootstrap.servers: "%s"}
        schema_registry: {schema.registry.url: "%s"}
        topics: {prefix: %s}
        %s
        """
            .formatted(site.bootstrap(), site.registry(), site.prefix(), yaml));
    String address = "127.0.0.1:" + Broker.freePort();
    String[] args = {
      "serve", "--config=" + config, "--data=" + data, "--listen=" + address, "--roles=" + roles
    };
    ProcessBuilder command = MeasuredProcess.fleetwatch(home, args);
    MeasuredProcess child =
        new MeasuredProcess(command.redirectOutput(ProcessBuilder.Redirect.DISCARD));
    HttpRequest ready = HttpRequest.newBuilder(URI.create("http://" + address + "/readyz")).build();
    await(
        "serve to be ready",
        Duration.ofMillis(100),
        () -> {
          try {
            return http.send(ready, BodyHandlers.discarding()).statusCode() == 200;
          } catch (IOException e) {
            if (!child.process().isAlive()) {
              throw new IllegalStateException("serve ended before it was ready", e);
            }
            return false;
          }
        });
    return child;
  }

  static void await(String what, Duration every, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("Waited " + PATIENCE.toSeconds() + " s for " + what);
      }
      Thread.sleep(every.toMillis());
    }
  }

  @Override
  public void close() throws IOException {
    registry.close();
    vertx.close().await();
    broker.close();
    Utils.delete(folder.toFile());
  }
}
