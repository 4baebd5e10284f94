package io.fleetwatch.schemas;

import io.fleetwatch.schemas.registry.SchemaRegistry;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serde;

/** How one installation's records travel: the topics' names and their serdes. */
public interface Wire {
  Topics topics();

  <T extends SpecificRecord> Serde<T> serde(Topic<T> topic);

  default String name(Topic<?> topic) {
    return topics().name(topic);
  }

  /** Fleetwatch's own serde, on the given registry. */
  static Wire of(Topics topics, SchemaRegistry registry) {
    return new Wire() {
      @Override
      public Topics topics() {
        return topics;
      }

      @Override
      public <T extends SpecificRecord> Serde<T> serde(Topic<T> topic) {
        return new AvroSerde<>(topic.type(), registry);
      }
    };
  }
}
