package io.fleetwatch.app.config;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.registry.RegistrySettings;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * The {@code kafka}, {@code schema_registry}, {@code topics} and {@code serde} blocks.
 *
 * @param external empty for the embedded broker and registry
 * @param replicationFactor empty for the broker's default
 */
public record ClusterConfig(
    Optional<Endpoints> external,
    Topics topics,
    Optional<Integer> tokenPartitions,
    Optional<Integer> otherPartitions,
    Optional<Integer> replicationFactor,
    TopicOverrides overrides,
    Optional<SerdePlugin> serde) {

  /** A third party's serde, and the folder that holds its jars. */
  public record SerdePlugin(String className, Path path, Map<String, String> properties) {
    @Override
    public String toString() {
      return className;
    }
  }

  /** Fleetwatch sets these on each client, and its guarantees rest on them. */
  private static final Set<String> RESERVED =
      Set.of(
          "group.id",
          "transactional.id",
          "isolation.level",
          "enable.auto.commit",
          "enable.idempotence",
          "acks",
          "key.serializer",
          "value.serializer",
          "key.deserializer",
          "value.deserializer");

  public int partitions(Topic<?> topic) {
    return (topic.equals(Topics.TOKENS) ? tokenPartitions : otherPartitions)
        .orElse(topic.partitions());
  }

  static ClusterConfig read(Section root) {
    Section topics = root.section("topics");
    return new ClusterConfig(
        external(root),
        topics.optional("prefix", Topics::new).orElse(Topics.DEFAULT),
        topics.integer("token_partitions", 1, 10_000),
        topics.integer("partitions", 1, 10_000),
        topics.integer("replication_factor", 1, 100),
        TopicOverrides.read(topics.section("settings")),
        serde(root.section("serde")));
  }

  private static Optional<Endpoints> external(Section root) {
    Endpoints endpoints =
        new Endpoints(root.properties("kafka"), root.properties("schema_registry"));
    if (!root.has("kafka")) {
      if (root.has("schema_registry")) {
        root.problem(
            "schema_registry", "needs a kafka block too; the embedded broker has its own registry");
      }
      return Optional.empty();
    }
    checkKafka(root.section("kafka"), endpoints);
    checkRegistry(root, endpoints.registry());
    return Optional.of(endpoints);
  }

  private static void checkKafka(Section kafka, Endpoints endpoints) {
    if (endpoints.bootstrapServers().isBlank()) {
      kafka.problem(
          "bootstrap.servers", "is required; leave the kafka block out for the embedded broker");
    }
    JaasLines.check(kafka, endpoints.kafka());
    Set<String> names = new HashSet<>(ProducerConfig.configNames());
    names.addAll(ConsumerConfig.configNames());
    names.addAll(AdminClientConfig.configNames());
    for (String name : endpoints.kafka().keySet()) {
      if (RESERVED.contains(name)) {
        kafka.problem(name, "is set by Fleetwatch itself; remove it");
      } else if (!names.contains(name) && Spelling.nearest(name, names).isPresent()) {
        // Login modules and reporters have properties of their own, so only a near miss is refused.
        kafka.unknown(name, names);
      }
    }
  }

  private static void checkRegistry(Section root, Map<String, String> properties) {
    Section registry = root.section("schema_registry");
    Set<String> names = RegistrySettings.names();
    properties.keySet().stream()
        .filter(name -> !names.contains(name))
        .forEach(name -> registry.unknown(name, names));
    try {
      var unused = new RegistrySettings(properties);
    } catch (IllegalArgumentException e) {
      root.problem("schema_registry", String.valueOf(e.getMessage()));
    }
  }

  private static Optional<SerdePlugin> serde(Section serde) {
    if (!serde.isPresent()) {
      return Optional.empty();
    }
    Optional<String> className = serde.required("class", Section::text);
    Optional<Path> path = serde.required("path", Section::readable);
    Map<String, String> properties = serde.properties("properties");
    return className.flatMap(name -> path.map(jars -> new SerdePlugin(name, jars, properties)));
  }
}
