package io.fleetwatch.app.cluster;

import io.fleetwatch.app.config.ClusterConfig;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.registry.RegistryClient;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Makes clients for one installation's Kafka and registry. It connects to nothing by itself. */
public final class Cluster {
  private final ClusterConfig config;
  private final Endpoints endpoints;
  private final RegistryClient registry;
  private final Wire wire;

  public Cluster(ClusterConfig config, Endpoints endpoints) {
    this.config = config;
    this.endpoints = endpoints;
    this.registry = new RegistryClient(endpoints.registry());
    this.wire =
        config
            .serde()
            .<Wire>map(plugin -> new PluginWire(config.topics(), plugin, endpoints.registry()))
            .orElseGet(() -> Wire.of(config.topics(), registry));
  }

  public ClusterConfig config() {
    return config;
  }

  public Endpoints endpoints() {
    return endpoints;
  }

  public RegistryClient registry() {
    return registry;
  }

  public Wire wire() {
    return wire;
  }

  /**
   * A consumer group or application id. All start with the topic prefix, so one ACL covers them.
   */
  public String groupId(String name) {
    return config.topics().prefix() + "-" + name;
  }

  public KafkaSink sink() {
    return new KafkaSink(endpoints.kafka(), wire);
  }

  public Admin admin() {
    Map<String, Object> properties = properties("admin");
    properties.putIfAbsent(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000);
    properties.putIfAbsent(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 20_000);
    return Admin.create(properties);
  }

  /** A consumer of committed records that commits nothing by itself, with {@code own} on top. */
  public Consumer<String, byte[]> consumer(String name, Map<String, ?> own) {
    Map<String, Object> properties = properties(name);
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    properties.putIfAbsent(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 20_000);
    properties.putAll(own);
    return new KafkaConsumer<>(properties, new StringDeserializer(), new ByteArrayDeserializer());
  }

  private Map<String, Object> properties(String name) {
    Map<String, Object> properties = new HashMap<>(endpoints.kafka());
    properties.putIfAbsent(CommonClientConfigs.CLIENT_ID_CONFIG, groupId(name));
    return properties;
  }
}
