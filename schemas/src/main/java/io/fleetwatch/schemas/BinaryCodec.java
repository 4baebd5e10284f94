package io.fleetwatch.schemas;

import static org.apache.avro.SchemaNormalization.toParsingForm;

import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** Avro's binary encoding of one record type, after a header that says which schema wrote it. */
public final class BinaryCodec<T extends SpecificRecord> {
  private final Class<T> type;
  private final Schema schema;
  private final SpecificData model;

  /** Null for a type that is not ours, whose schema may hold anything. */
  private final @Nullable ValueWriter writer;

  private final Map<Schema, Reader<T>> readers = new ConcurrentHashMap<>();

  private interface Reader<T> {
    T read(byte[] bytes, int offset);
  }

  public BinaryCodec(Class<T> type) {
    this.type = type;
    this.schema = Records.schemaOf(type);
    this.model = SpecificData.getForClass(type);
    this.writer = TrustedRecord.class.isAssignableFrom(type) ? new ValueWriter(schema) : null;
  }

  public Schema schema() {
    return schema;
  }

  public byte[] encode(byte[] header, T value) {
    if (writer == null) {
      return encodeWithAvro(header, value);
    }
    BodyWriter out = new BodyWriter(header);
    writer.write(value, out);
    return out.written();
  }

  private byte[] encodeWithAvro(byte[] header, T value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(header);
    try {
      new SpecificDatumWriter<>(schema, model)
          .write(value, EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  /**
   * Reads the body that starts at {@code offset}, which must fill the rest of {@code bytes}. A
   * token record's columns may be views of {@code bytes}.
   */
  public T decode(Schema writtenWith, byte[] bytes, int offset) {
    return readers.computeIfAbsent(writtenWith, this::reader).read(bytes, offset);
  }

  private Reader<T> reader(Schema writtenWith) {
    DatumReader<T> general = new SpecificDatumReader<>(writtenWith, schema, model);
    if (type != TokenBatch.class || !toParsingForm(writtenWith).equals(toParsingForm(schema))) {
      return (bytes, offset) -> read(general, bytes, offset);
    }
    return (bytes, offset) -> {
      TokenBatch usual = TokenBatchReader.read(bytes, offset);
      return usual != null ? type.cast(usual) : read(general, bytes, offset);
    };
  }

  private T read(DatumReader<T> reader, byte[] bytes, int offset) {
    BinaryDecoder in =
        DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null);
    try {
      T value = reader.read(null, in);
      if (!in.isEnd()) {
        throw new IOException("bytes are left after its end");
      }
      return value;
    } catch (IOException | RuntimeException e) {
      String cause = e.getMessage() == null ? "it ends too early" : e.getMessage();
      throw new SerializationException("Not a readable " + schema.getName() + ": " + cause, e);
    }
  }
}
