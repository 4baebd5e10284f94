package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.schemas.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.KafkaException;

/** Events that are sent together, and count as published only when Kafka has them all. */
public final class Shipment {
  private static final int MAX_PENDING = 4096;

  private final EventSink sink;
  private final List<CompletableFuture<Void>> pending = new ArrayList<>();

  public Shipment(EventSink sink) {
    this.sink = sink;
  }

  public <T extends SpecificRecord> Shipment add(Topic<T> topic, List<T> events) {
    for (T event : events) {
      CompletableFuture<Void> sent = sink.send(topic, event);
      // While Kafka is away each send blocks for seconds, so the first failure ends the lot.
      if (sent.isCompletedExceptionally()) {
        join(sent);
      }
      pending.add(sent);
      if (pending.size() == MAX_PENDING) {
        await();
      }
    }
    return this;
  }

  /** Throws {@link KafkaException} unless every event so far is acknowledged. */
  public void await() {
    pending.forEach(Shipment::join);
    pending.clear();
  }

  private static void join(CompletableFuture<Void> sent) {
    try {
      sent.join();
    } catch (CompletionException e) {
      throw new KafkaException("Kafka did not acknowledge the events", e.getCause());
    }
  }
}
