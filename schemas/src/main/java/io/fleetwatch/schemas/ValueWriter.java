package io.fleetwatch.schemas;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroTypeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes the bytes that Avro would for one schema of our generated records. Avro generates no
 * encoder for a record with a timestamp, and its general one looks up a conversion or a union's
 * branch by name for every value.
 */
final class ValueWriter {
  private final Schema schema;
  private final Schema.Type type;

  /** For a record's fields, a union's branches, or a collection's items. */
  private final ValueWriter[] parts;

  ValueWriter(Schema schema) {
    this.schema = schema;
    this.type = schema.getType();
    List<Schema> inner =
        switch (type) {
          case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
          case UNION -> schema.getTypes();
          case ARRAY -> List.of(schema.getElementType());
          case MAP -> List.of(schema.getValueType());
          default -> List.of();
        };
    this.parts = inner.stream().map(ValueWriter::new).toArray(ValueWriter[]::new);
  }

  @SuppressWarnings("EnumOrdinal") // Avro writes a symbol as its place in the schema.
  void write(Object value, BodyWriter out) {
    switch (type) {
      case RECORD -> writeFields((TrustedRecord) value, out);
      case ARRAY -> writeItems((Collection<?>) value, out);
      case MAP -> writeEntries((Map<?, ?>) value, out);
      case ENUM -> out.writeInt(((Enum<?>) value).ordinal());
      case STRING -> out.writeString(value.toString());
      case BYTES -> out.writeBytes((ByteBuffer) value);
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case INT -> out.writeInt((Integer) value);
      case LONG ->
          out.writeLong(value instanceof Instant time ? time.toEpochMilli() : (Long) value);
      case FLOAT -> out.writeFloat((Float) value);
      case DOUBLE -> out.writeDouble((Double) value);
      case UNION, NULL, FIXED -> throw new AvroTypeException("No writer for " + schema);
    }
  }

  private void writeFields(TrustedRecord record, BodyWriter out) {
    for (int i = 0; i < parts.length; i++) {
      Object value = record.get(i);
      ValueWriter writer =
          parts[i].type == Schema.Type.UNION ? parts[i].branch(value, out) : parts[i];
      if (value != null) {
        writer.write(value, out);
      } else if (writer.type != Schema.Type.NULL) {
        throw new NullPointerException(
            schema.getName() + "." + schema.getFields().get(i).name() + " must not be null");
      }
    }
  }

  /** Writes which branch holds the value. Each of our unions has one type, or only records. */
  private ValueWriter branch(@Nullable Object value, BodyWriter out) {
    int index = 0;
    while (index < parts.length - 1 && !parts[index].holds(value)) {
      index++;
    }
    out.writeInt(index);
    return parts[index];
  }

  private boolean holds(@Nullable Object value) {
    return type == Schema.Type.RECORD
        ? value instanceof TrustedRecord record
            && record.getSchema().getName().equals(schema.getName())
        : (value == null) == (type == Schema.Type.NULL);
  }

  private void writeItems(Collection<?> items, BodyWriter out) {
    if (!items.isEmpty()) {
      out.writeInt(items.size());
      for (Object item : items) {
        parts[0].write(item, out);
      }
    }
    out.writeInt(0);
  }

  private void writeEntries(Map<?, ?> entries, BodyWriter out) {
    if (!entries.isEmpty()) {
      out.writeInt(entries.size());
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        out.writeString(entry.getKey().toString());
        parts[0].write(entry.getValue(), out);
      }
    }
    out.writeInt(0);
  }
}
