package io.fleetwatch.app.cluster;

import io.fleetwatch.app.config.ClusterConfig;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.streams.plumbing.InternalTopic;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;

/** The topics that a configuration calls for. */
public final class TopicPlan {
  private TopicPlan() {}

  /** The public topics, then the topologies' internal ones. */
  public static List<PlannedTopic> all(Config config) {
    return Stream.concat(
            catalogue(config.cluster()).stream(),
            InternalTopic.ALL.stream().map(topic -> internal(config, topic)))
        .toList();
  }

  /** The public topics, which are all that an instance without the topologies needs. */
  public static List<PlannedTopic> catalogue(ClusterConfig cluster) {
    return Topics.ALL.stream().map(topic -> listed(cluster, topic)).toList();
  }

  private static PlannedTopic listed(ClusterConfig cluster, Topic<?> topic) {
    Settings settings = Settings.of(topic.settings(), cluster.overrides().of(topic.name()));
    return new PlannedTopic(
        cluster.topics().name(topic),
        cluster.partitions(topic),
        Optional.empty(),
        cluster.replicationFactor(),
        settings.required(),
        settings.tuning());
  }

  /** As Kafka Streams would create it, so its properties for internal topics apply. */
  private static PlannedTopic internal(Config config, InternalTopic topic) {
    ClusterConfig cluster = config.cluster();
    Map<String, String> chosen = new HashMap<>(config.streams().topicSettings());
    chosen.putAll(cluster.overrides().of(topic.name()));
    Settings settings = Settings.of(usual(config, topic.kind()), chosen);
    return new PlannedTopic(
        topic.name(cluster.topics()),
        topic.follows().map(cluster::partitions).orElse(config.audit().settings().partitions()),
        topic.follows().map(cluster.topics()::name),
        config
            .streams()
            .number(StreamsConfig.REPLICATION_FACTOR_CONFIG)
            .map(Long::intValue)
            .or(cluster::replicationFactor)
            .filter(replicas -> replicas > 0),
        settings.required(),
        settings.tuning());
  }

  private static Map<String, String> usual(Config config, InternalTopic.Kind kind) {
    Map<String, String> settings =
        new HashMap<>(
            switch (kind) {
              // Streams deletes these records itself, once it has consumed them.
              case REPARTITION -> Map.of("cleanup.policy", "delete", "retention.ms", "-1");
              case CHANGELOG -> Map.of("cleanup.policy", "compact");
              case WINDOW_CHANGELOG ->
                  Map.of(
                      "cleanup.policy", "compact,delete", "retention.ms", windowRetention(config));
            });
    settings.put("message.timestamp.type", "CreateTime");
    settings.put("segment.bytes", Integer.toString(Topics.LEAST_SEGMENT_BYTES));
    return settings;
  }

  private static String windowRetention(Config config) {
    long margin =
        config
            .streams()
            .number(StreamsConfig.WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG)
            .orElse(Duration.ofDays(1).toMillis());
    return Long.toString(config.audit().settings().repeatRetention().toMillis() + margin);
  }

  private record Settings(SortedMap<String, String> required, SortedMap<String, String> tuning) {
    /** What the user chose is never given up in silence, so it is required. */
    static Settings of(Map<String, String> usual, Map<String, String> chosen) {
      SortedMap<String, String> required = new TreeMap<>(usual);
      SortedMap<String, String> tuning = new TreeMap<>();
      for (TopicTuning optional : TopicTuning.values()) {
        String value = required.remove(optional.setting);
        if (value != null && !chosen.containsKey(optional.setting)) {
          tuning.put(optional.setting, value);
        }
      }
      required.putAll(chosen);
      required.values().removeIf(String::isEmpty);
      return new Settings(required, tuning);
    }
  }
}
