package io.fleetwatch.producers;

import io.fleetwatch.schemas.Topic;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;

/** Takes a producer's events. Safe for many threads. */
public interface EventSink {
  /**
   * Publishes an event under its topic's key. It may block for a few seconds when Kafka or the
   * registry is in trouble, so keep it off event loops, but it never throws.
   *
   * @return completes when Kafka has acknowledged the event, or with the reason it has not
   */
  <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, T event);
}
