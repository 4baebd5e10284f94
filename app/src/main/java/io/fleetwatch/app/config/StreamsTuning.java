package io.fleetwatch.app.config;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsConfig;

/**
 * The {@code streams} block, which applies to every Streams application.
 *
 * @param rocksdbBytes the memory that all of an instance's stores share
 * @param properties Kafka Streams properties, which override Fleetwatch's defaults
 */
public record StreamsTuning(
    int threads, int standbyReplicas, long rocksdbBytes, Map<String, String> properties) {
  /** The properties may hold credentials. */
  @Override
  public String toString() {
    return "StreamsTuning" + properties.keySet();
  }

  /** The {@code topic.} properties, without that prefix. They apply to internal topics. */
  public Map<String, String> topicSettings() {
    return properties.entrySet().stream()
        .filter(property -> property.getKey().startsWith(StreamsConfig.TOPIC_PREFIX))
        .collect(
            Collectors.toMap(
                property -> property.getKey().substring(StreamsConfig.TOPIC_PREFIX.length()),
                Map.Entry::getValue));
  }

  /** A property that is a whole number. Kafka Streams itself names one that is not. */
  public Optional<Long> number(String name) {
    return Optional.ofNullable(properties.get(name))
        .map(String::strip)
        .filter(value -> value.matches("-?\\d{1,18}"))
        .map(Long::valueOf);
  }

  static StreamsTuning read(Section streams) {
    Map<String, String> properties = streams.properties("properties");
    for (String reserved : new String[] {"application.id", "processing.guarantee", "state.dir"}) {
      if (properties.containsKey(reserved)) {
        streams.section("properties").problem(reserved, "is set by Fleetwatch itself; remove it");
      }
    }
    JaasLines.check(streams.section("properties"), properties);
    return new StreamsTuning(
        streams.integer("threads", 1, 256).orElse(1),
        streams.integer("standby_replicas", 0, 10).orElse(1),
        (long) streams.integer("rocksdb_memory_mb", 16, 1_000_000).orElse(128) << 20,
        properties);
  }
}
