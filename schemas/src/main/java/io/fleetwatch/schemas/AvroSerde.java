package io.fleetwatch.schemas;

import io.fleetwatch.schemas.registry.SchemaRegistry;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Record values in Confluent's wire format: a zero byte, a four-byte schema id, the Avro body. It
 * also reads values whose schema is named by a {@code __value_schema_id} header.
 *
 * <p>Bad bytes throw {@link SerializationException}; registry trouble throws {@link
 * RegistryException}.
 */
public final class AvroSerde<T extends SpecificRecord> implements Serde<T> {
  public static final String SCHEMA_HEADER = "__value_schema_id";

  private static final byte BY_ID = 0;
  private static final byte BY_GUID = 1;
  private static final int ID_BYTES = 1 + Integer.BYTES;
  private static final int GUID_BYTES = 1 + 2 * Long.BYTES;

  private final BinaryCodec<T> codec;
  private final SchemaRegistry registry;
  private final Map<String, byte[]> prefixes = new ConcurrentHashMap<>();

  public AvroSerde(Class<T> type, SchemaRegistry registry) {
    this.codec = new BinaryCodec<>(type);
    this.registry = registry;
  }

  /** The subject that holds a topic's value schemas. */
  public static String subject(String topic) {
    return topic + "-value";
  }

  @Override
  public Serializer<T> serializer() {
    return (topic, value) ->
        value == null ? null : codec.encode(prefixes.computeIfAbsent(topic, this::prefix), value);
  }

  @Override
  public Deserializer<T> deserializer() {
    return new Deserializer<>() {
      @Override
      public @Nullable T deserialize(String topic, byte @Nullable [] bytes) {
        return bytes == null ? null : codec.decode(namedBy(bytes), bytes, ID_BYTES);
      }

      @Override
      public @Nullable T deserialize(
          String topic, @Nullable Headers headers, byte @Nullable [] bytes) {
        Header header = headers == null ? null : headers.lastHeader(SCHEMA_HEADER);
        if (bytes == null || header == null || header.value() == null) {
          return deserialize(topic, bytes);
        }
        return codec.decode(namedByHeader(header.value()), bytes, 0);
      }
    };
  }

  private byte[] prefix(String topic) {
    int id = registry.idOf(subject(topic), codec.schema());
    return ByteBuffer.allocate(ID_BYTES).put(BY_ID).putInt(id).array();
  }

  private Schema namedByHeader(byte[] header) {
    if (header.length != GUID_BYTES || header[0] != BY_GUID) {
      return namedBy(header);
    }
    ByteBuffer bytes = ByteBuffer.wrap(header);
    UUID guid = new UUID(bytes.getLong(1), bytes.getLong(1 + Long.BYTES));
    return registry.byGuid(guid).orElseThrow(() -> unknown("GUID " + guid));
  }

  private Schema namedBy(byte[] bytes) {
    if (bytes.length < ID_BYTES || bytes[0] != BY_ID) {
      throw new SerializationException(
          "Not in the registry's wire format, which starts with a zero byte and a schema id");
    }
    int id = ByteBuffer.wrap(bytes).getInt(1);
    return registry.byId(id).orElseThrow(() -> unknown("id " + id));
  }

  private static SerializationException unknown(String what) {
    return new SerializationException("The registry has no Avro schema with " + what);
  }
}
