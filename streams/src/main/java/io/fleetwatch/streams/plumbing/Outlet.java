package io.fleetwatch.streams.plumbing;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Lets one processor write to several topics. It forwards {@link Item}s, and {@link #drain} sends
 * each to its topic. An item whose topic has no drain on that stream goes nowhere.
 */
public final class Outlet {
  /**
   * A value on its way out of a processor.
   *
   * @param topic null for a value that stays inside the application, bound for its repartition
   * @param value null for a tombstone
   */
  public record Item(@Nullable Topic<?> topic, @Nullable SpecificRecord value) {}

  private final BiConsumer<String, Item> sink;

  public Outlet(BiConsumer<String, Item> sink) {
    this.sink = sink;
  }

  /** With fresh headers: an input's schema header would make readers misread an output. */
  public Outlet(ProcessorContext<String, Item> context) {
    this(
        (key, item) ->
            context.forward(
                new Record<>(key, item, context.currentSystemTimeMs(), new RecordHeaders())));
  }

  /** Runs a rule, and passes on what it wrote only if it did not fail. */
  public Optional<RuleFailure> staged(Consumer<Outlet> rule) {
    List<Map.Entry<String, Item>> written = new ArrayList<>();
    Outlet stage = new Outlet((key, item) -> written.add(Map.entry(key, item)));
    Optional<RuleFailure> failure = RuleFailure.of(() -> rule.accept(stage));
    if (failure.isEmpty()) {
      written.forEach(entry -> sink.accept(entry.getKey(), entry.getValue()));
    }
    return failure;
  }

  public <T extends SpecificRecord> void put(Topic<T> topic, T value) {
    sink.accept(topic.keyOf(value), new Item(topic, value));
  }

  public void retract(Topic<?> topic, String key) {
    sink.accept(key, new Item(topic, null));
  }

  /** Hands a value to the application's next stage, which takes it from {@link #passed}. */
  public void pass(String key, SpecificRecord value) {
    sink.accept(key, new Item(null, value));
  }

  /** Writes a stage's items to the topics that it may produce. */
  public static void drain(
      KStream<String, Item> items, String stage, Wire wire, Topic<?>... topics) {
    for (Topic<?> topic : topics) {
      drainOne(items, stage + "-to-" + topic.name(), wire, topic);
    }
  }

  /** The values that a stage handed to {@link #pass}. */
  public static <T> KStream<String, T> passed(
      KStream<String, Item> items, String stage, Class<T> type) {
    return items
        .filter((key, item) -> item.topic() == null, Named.as(stage + "-passed"))
        .mapValues(item -> type.cast(item.value()), Named.as(stage + "-passed-value"));
  }

  private static <T extends SpecificRecord> void drainOne(
      KStream<String, Item> items, String name, Wire wire, Topic<T> topic) {
    items
        .filter((key, item) -> topic.equals(item.topic()), Named.as(name + "-filter"))
        .mapValues(item -> topic.type().cast(item.value()), Named.as(name + "-value"))
        .to(wire.name(topic), Produced.with(Serdes.String(), wire.serde(topic)).withName(name));
  }
}
