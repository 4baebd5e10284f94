package io.fleetwatch.app.production;

import static io.fleetwatch.app.cluster.Provisioning.await;

import io.fleetwatch.app.cluster.Cluster;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** An installation's topics as bytes, the stores' changelogs included. */
final class RawTopics {
  private RawTopics() {}

  static List<String> changelogs(Cluster cluster) {
    try (Admin admin = cluster.admin()) {
      return await(admin.listTopics().names(), "Can't list topics").stream()
          .filter(name -> name.startsWith(cluster.groupId("")) && name.endsWith("-changelog"))
          .sorted()
          .toList();
    }
  }

  /** The latest committed record of each key in each partition, leaving out deleted keys. */
  static Collection<ConsumerRecord<byte[], byte[]>> live(Cluster cluster, String topic) {
    Map<String, Object> properties = new HashMap<>(cluster.endpoints().kafka());
    properties.putAll(Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"));
    try (var consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(p -> new TopicPartition(topic, p.partition()))
              .toList());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      Map<List<Object>, ConsumerRecord<byte[], byte[]>> table = new LinkedHashMap<>();
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer
            .poll(Duration.ofMillis(100))
            .forEach(
                record ->
                    table.compute(
                        List.of(record.partition(), ByteBuffer.wrap(record.key())),
                        (key, before) -> record.value() == null ? null : record));
      }
      return table.values();
    }
  }
}
