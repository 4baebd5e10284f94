package io.fleetwatch.app.testing;

import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.embedded.Broker;
import io.fleetwatch.app.embedded.Registry;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import java.util.concurrent.atomic.AtomicInteger;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.kafka.KafkaContainer;

/**
 * The broker and registry that integration tests share: embedded, or Apache Kafka and Confluent
 * Schema Registry in containers under {@code -Pcontainers}. Tests keep apart by topic prefix.
 */
public final class TestCluster {
  private static final AtomicInteger PREFIXES = new AtomicInteger();
  private static Endpoints endpoints;

  private TestCluster() {}

  public static synchronized Endpoints endpoints() {
    if (endpoints == null) {
      endpoints = Boolean.getBoolean("fleetwatch.containers") ? containers() : embedded();
    }
    return endpoints;
  }

  /** The configuration of a new, empty installation on the shared cluster. */
  public static String newInstallation() {
    return newInstallation(endpoints());
  }

  public static String newInstallation(Endpoints on) {
    return """
        kafka: {bootstrap.servers: "%s"}
        schema_registry: {schema.registry.url: "%s"}
        topics: {prefix: test%d, token_partitions: 2, partitions: 2}
        """
        .formatted(on.bootstrapServers(), on.registryUrl(), PREFIXES.incrementAndGet());
  }

  private static Endpoints embedded() {
    Broker broker = Broker.start(Scratch.folder());
    Scratch.atExit(broker::close);
    Registry registry = new Registry(Vertx.vertx(), Scratch.folder().resolve("registry.json"), 0);
    return Endpoints.of(broker.address(), registry.url());
  }

  private static Endpoints containers() {
    Network network = Network.newNetwork();
    KafkaContainer kafka =
        new KafkaContainer("apache/kafka:4.1.0").withNetwork(network).withListener("kafka:19092");
    GenericContainer<?> registry =
        new GenericContainer<>("confluentinc/cp-schema-registry:8.0.0")
            .withNetwork(network)
            .withExposedPorts(8081)
            .withEnv("SCHEMA_REGISTRY_HOST_NAME", "registry")
            .withEnv("SCHEMA_REGISTRY_LISTENERS", "http://0.0.0.0:8081")
            .withEnv("SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS", "PLAINTEXT://kafka:19092")
            .waitingFor(Wait.forHttp("/subjects"));
    kafka.start();
    registry.start();
    Scratch.atExit(kafka::stop);
    Scratch.atExit(registry::stop);
    return Endpoints.of(
        kafka.getBootstrapServers(),
        "http://" + registry.getHost() + ":" + registry.getMappedPort(8081));
  }
}
