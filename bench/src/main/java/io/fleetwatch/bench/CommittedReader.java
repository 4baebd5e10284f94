package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads what is committed to a topic from now on. */
final class CommittedReader<T> implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);

  private final KafkaConsumer<String, T> consumer;
  private final List<TopicPartition> partitions;

  CommittedReader(Installation site, String topic, Deserializer<T> values) {
    Map<String, Object> properties = site.kafka();
    properties.put("isolation.level", "read_committed");
    properties.put("fetch.max.wait.ms", 100);
    consumer = new KafkaConsumer<>(properties, new StringDeserializer(), values);
    partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    consumer.assign(partitions);
    consumer.endOffsets(partitions).forEach(consumer::seek);
  }

  static <T extends SpecificRecord> CommittedReader<T> of(
      Installation site, Wire wire, Topic<T> topic) {
    return new CommittedReader<>(site, wire.name(topic), wire.serde(topic).deserializer());
  }

  void poll(Consumer<T> values) {
    consumer.poll(POLL).forEach(record -> values.accept(record.value()));
  }

  void readToEnd(Consumer<T> values) {
    readToEnd((key, value) -> values.accept(value));
  }

  /** A tombstone's value is null. */
  void readToEnd(BiConsumer<String, T> records) {
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
      consumer.poll(POLL).forEach(record -> records.accept(record.key(), record.value()));
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
