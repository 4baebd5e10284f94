package io.fleetwatch.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BinaryCodecTest {
  /** Every record, those in stores included. */
  static Stream<Class<?>> records() {
    return new ClassFileImporter()
        .importPackages("io.fleetwatch.schemas").stream()
            .<Class<?>>map(JavaClass::reflect)
            .filter(type -> type.getSuperclass() == TrustedRecord.class);
  }

  @ParameterizedTest
  @MethodSource("records")
  <T extends SpecificRecord> void writesTheSameBytesAsAvrosPlainWriter(Class<T> type)
      throws IOException {
    BinaryCodec<T> codec = new BinaryCodec<>(type);
    for (Object random : new RandomData(codec.schema(), 40, 1L)) {
      byte[] generic = written(new GenericDatumWriter<>(codec.schema()), random);
      T record = codec.decode(codec.schema(), generic, 0);

      assertThat(codec.encode(new byte[0], record))
          .isEqualTo(written(new SpecificDatumWriter<>(type), record));
    }
  }

  /** A caller's own type, with a schema that refers to itself. */
  public static final class Link extends SpecificRecordBase {
    private static final long serialVersionUID = 1;

    public static final Schema SCHEMA$ =
        SchemaBuilder.record("Link")
            .namespace("example")
            .fields()
            .name("next")
            .type()
            .optional()
            .type("Link")
            .endRecord();

    private Object next;

    @Override
    public Schema getSchema() {
      return Records.schemaOf(Link.class);
    }

    @Override
    public Object get(int field) {
      return next;
    }

    @Override
    public void put(int field, Object value) {
      next = value;
    }
  }

  @Test
  void writesACallersOwnType() {
    Link chain = new Link();
    chain.put(0, new Link());

    assertThat(new BinaryCodec<>(Link.class).encode(new byte[] {9}, chain))
        .containsExactly(9, 2, 0);
  }

  @Test
  void namesAFieldThatWasNeverSet() {
    assertThatNullPointerException()
        .isThrownBy(() -> new BinaryCodec<>(TokenBatch.class).encode(new byte[0], new TokenBatch()))
        .withMessage("TokenBatch.deployment must not be null");
  }

  private static <T> byte[] written(DatumWriter<T> writer, T value) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writer.write(value, EncoderFactory.get().directBinaryEncoder(out, null));
    return out.toByteArray();
  }
}
