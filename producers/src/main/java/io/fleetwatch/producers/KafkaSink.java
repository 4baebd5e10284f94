package io.fleetwatch.producers;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Publishes events with one idempotent Kafka producer, which it opens on first use. */
public final class KafkaSink implements EventSink, AutoCloseable {
  private static final Map<String, Object> DEFAULTS =
      Map.of(
          // If a new leader refuses a partition's first batch and takes the one behind it, the
          // first stays out of sequence until it expires.
          ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1,
          ProducerConfig.LINGER_MS_CONFIG, 5,
          ProducerConfig.BATCH_SIZE_CONFIG, 256 * 1024,
          ProducerConfig.BUFFER_MEMORY_CONFIG, 16 * 1024 * 1024,
          ProducerConfig.MAX_BLOCK_MS_CONFIG, 5_000,
          ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 10_000,
          ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 30_000);
  private static final Duration DRAIN = Duration.ofSeconds(10);

  private final Map<String, Object> properties = new HashMap<>(DEFAULTS);
  private final Wire wire;
  private final Map<String, Serializer<?>> serializers = new ConcurrentHashMap<>();
  private @Nullable Producer<String, byte[]> producer;
  private boolean closed;

  /** The Kafka client properties override this class's defaults. */
  public KafkaSink(Map<String, ?> kafka, Wire wire) {
    this.properties.putAll(kafka);
    this.wire = wire;
  }

  @Override
  public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, T event) {
    CompletableFuture<Void> acknowledged = new CompletableFuture<>();
    try {
      String name = wire.name(topic);
      Headers headers = new RecordHeaders();
      byte[] value = serializer(topic).serialize(name, headers, event);
      var unused =
          producer()
              .send(
                  new ProducerRecord<>(name, null, topic.keyOf(event), value, headers),
                  (metadata, failure) -> {
                    if (failure == null) {
                      acknowledged.complete(null);
                    } else {
                      acknowledged.completeExceptionally(failure);
                    }
                  });
    } catch (RuntimeException e) {
      acknowledged.completeExceptionally(e);
    }
    return acknowledged;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (producer != null) {
      producer.close(DRAIN);
    }
  }

  @SuppressWarnings("unchecked") // A topic's name fixes its record type.
  private <T extends SpecificRecord> Serializer<T> serializer(Topic<T> topic) {
    return (Serializer<T>)
        serializers.computeIfAbsent(topic.name(), name -> wire.serde(topic).serializer());
  }

  /** Kafka's constructor fails while no broker's name resolves, and a tap must start even then. */
  private synchronized Producer<String, byte[]> producer() {
    if (closed) {
      throw new IllegalStateException("The publisher is closed");
    }
    if (producer == null) {
      producer = new KafkaProducer<>(properties, new StringSerializer(), new ByteArraySerializer());
    }
    return producer;
  }
}
