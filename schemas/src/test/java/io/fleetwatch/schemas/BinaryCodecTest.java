package io.fleetwatch.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BinaryCodecTest {
  static List<Topic<?>> topics() {
    return Topics.ALL;
  }

  @ParameterizedTest
  @MethodSource("topics")
  <T extends SpecificRecord> void writesTheSameBytesAsAvrosPlainWriter(Topic<T> topic)
      throws IOException {
    BinaryCodec<T> codec = new BinaryCodec<>(topic.type());
    for (Object random : new RandomData(topic.schema(), 20, 1L)) {
      byte[] generic = written(new GenericDatumWriter<>(topic.schema()), random);
      T record = codec.decode(topic.schema(), generic, 0);

      assertThat(codec.encode(new byte[0], record))
          .isEqualTo(written(new SpecificDatumWriter<>(topic.type()), record));
    }
  }

  private static <T> byte[] written(DatumWriter<T> writer, T value) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writer.write(value, EncoderFactory.get().directBinaryEncoder(out, null));
    return out.toByteArray();
  }
}
