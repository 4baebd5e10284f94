package io.fleetwatch.schemas;

import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the catalogue in {@link Topics}.
 *
 * @param name the name without its prefix, such as {@code tokens}
 * @param key makes a record's key
 * @param settings Kafka's topic settings, applied when the topic is created
 */
public record Topic<T extends SpecificRecord>(
    String name,
    Class<T> type,
    Schema schema,
    Function<T, String> key,
    int partitions,
    Map<String, String> settings) {

  public String keyOf(T value) {
    return key.apply(value);
  }

  /** By name alone: comparing schemas is too slow for a per-record filter. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Topic<?> topic && name.equals(topic.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
