package io.fleetwatch.app.config;

import java.util.Map;

/**
 * The {@code streams} block, which applies to both Streams applications.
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
