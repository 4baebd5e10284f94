package io.fleetwatch.streams.plumbing;

import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.ReleasedSchemas;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Values in stores and repartition topics: the writer's schema fingerprint, then the Avro body.
 * Every released schema ships in the jar, so old state opens without the registry.
 */
public final class StateSerde<T extends SpecificRecord> implements Serde<T> {
  private final BinaryCodec<T> codec;
  private final long fingerprint;
  private final byte[] header;
  private final Map<Long, Schema> older = new ConcurrentHashMap<>();

  public StateSerde(Class<T> type) {
    this.codec = new BinaryCodec<>(type);
    this.fingerprint = SchemaNormalization.parsingFingerprint64(codec.schema());
    this.header = ByteBuffer.allocate(Long.BYTES).putLong(fingerprint).array();
  }

  @Override
  public Serializer<T> serializer() {
    return (topic, value) -> value == null ? null : codec.encode(header, value);
  }

  @Override
  public Deserializer<T> deserializer() {
    return (topic, bytes) -> bytes == null ? null : codec.decode(writer(bytes), bytes, Long.BYTES);
  }

  private Schema writer(byte[] bytes) {
    long written = ByteBuffer.wrap(bytes).getLong();
    return written == fingerprint ? codec.schema() : older.computeIfAbsent(written, this::released);
  }

  private Schema released(long written) {
    return ReleasedSchemas.load().stream()
        .flatMap(List::stream)
        .filter(schema -> SchemaNormalization.parsingFingerprint64(schema) == written)
        .findFirst()
        .orElseThrow(
            () ->
                new SerializationException(
                    "This %s was stored with a schema that this version does not know. Run the newer Fleetwatch that wrote it."
                        .formatted(codec.schema().getName())));
  }
}
