package io.fleetwatch.streams.plumbing;

import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.streams.plumbing.Rejection.Reason;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Turns an input topic's bytes into events that make sense, and everything else into dead letters.
 * A processor calls it before touching state. Registry trouble is thrown instead, which aborts the
 * transaction so that the record is read again.
 */
public final class Intake<T extends SpecificRecord> {
  /** No producer of ours writes a value near this size. */
  public static final int MAX_VALUE_BYTES = 512 * 1024;

  private static final int KEPT_BYTES = 64 * 1024;
  private static final int KEPT_CHARACTERS = 1000;

  /** Finds what is wrong with a decoded event, given when the broker received it. */
  public interface Check<T> {
    Optional<Rejection> of(T event, Instant received);
  }

  private final Topic<T> topic;
  private final String name;
  private final Deserializer<T> deserializer;
  private final Check<T> check;

  public Intake(Wire wire, Topic<T> topic, Check<T> check) {
    this.topic = topic;
    this.name = wire.name(topic);
    this.deserializer = wire.serde(topic).deserializer();
    this.check = check;
  }

  /**
   * A topic's records, undecoded. A negative timestamp would be dropped unseen, so it becomes 0.
   */
  public static KStream<String, byte[]> source(StreamsBuilder builder, Wire wire, Topic<?> topic) {
    return builder.stream(
        wire.name(topic),
        Consumed.with(Serdes.String(), Serdes.ByteArray())
            .withTimestampExtractor((record, previous) -> Math.max(0, record.timestamp()))
            .withName(topic.name() + "-in"));
  }

  /** The event in a record, or null after passing a dead letter to {@code rejected}. */
  public @Nullable T read(
      Record<String, byte[]> record, ProcessingContext context, Consumer<DeadLetter> rejected) {
    byte[] bytes = record.value();
    Rejection rejection;
    if (bytes == null) {
      rejection = new Rejection(Reason.UNDECODABLE, "The record has no value");
    } else if (bytes.length > MAX_VALUE_BYTES) {
      rejection =
          new Rejection(
              Reason.OVERSIZED, bytes.length + " bytes, over the limit of " + MAX_VALUE_BYTES);
    } else {
      try {
        T event = deserializer.deserialize(name, record.headers(), bytes);
        rejection = fault(event, record);
        if (rejection == null) {
          return event;
        }
      } catch (RuntimeException e) {
        if (Outages.isOutage(e)) {
          throw e;
        }
        rejection = new Rejection(Reason.UNDECODABLE, String.valueOf(e.getMessage()));
      }
    }
    rejected.accept(deadLetter(record, context, rejection));
    return null;
  }

  /** For a fault that only state can reveal, such as a record too late to be merged. */
  public DeadLetter deadLetter(
      Record<String, byte[]> record, ProcessingContext context, Rejection rejection) {
    byte[] bytes = record.value() == null ? new byte[0] : record.value();
    RecordMetadata origin = context.recordMetadata().orElseThrow();
    Header schema = record.headers().lastHeader(AvroSerde.SCHEMA_HEADER);
    return new DeadLetter(
        name,
        origin.partition(),
        origin.offset(),
        Instant.ofEpochMilli(record.timestamp()),
        rejection.reason().word(),
        cut(rejection.detail()),
        record.key() == null ? null : cut(record.key()),
        kept(bytes),
        bytes.length,
        schema == null || schema.value() == null ? null : kept(schema.value()));
  }

  private @Nullable Rejection fault(T event, Record<String, byte[]> record) {
    Optional<Rejection> found = check.of(event, Instant.ofEpochMilli(record.timestamp()));
    // Tokens are judged alone, but a fleet's events under another key would miss its timeline.
    if (found.isEmpty()
        && !topic.type().equals(Topics.TOKENS.type())
        && !topic.keyOf(event).equals(record.key())) {
      return Rejection.invalid("The key must be " + topic.keyOf(event));
    }
    return found.orElse(null);
  }

  private static ByteBuffer kept(byte[] bytes) {
    return ByteBuffer.wrap(bytes, 0, Math.min(bytes.length, KEPT_BYTES));
  }

  private static String cut(String text) {
    return text.length() <= KEPT_CHARACTERS ? text : text.substring(0, KEPT_CHARACTERS);
  }
}
