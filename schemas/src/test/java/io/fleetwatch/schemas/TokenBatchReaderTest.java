package io.fleetwatch.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

/** Avro's own reader is the judge. A field added to the schema and not to our reader fails here. */
class TokenBatchReaderTest {
  private static final Schema SCHEMA = TokenBatch.getClassSchema();

  private final SpecificDatumReader<TokenBatch> avro = new SpecificDatumReader<>(TokenBatch.class);
  private final BinaryCodec<TokenBatch> codec = new BinaryCodec<>(TokenBatch.class);

  @Test
  void readsWhateverAPlainWriterWrote() throws IOException {
    for (byte[] bytes : records(SCHEMA, 300)) {
      assertThat(TokenBatchReader.read(bytes, 0)).isEqualTo(byAvro(bytes));
    }
  }

  @Test
  void acceptsDamagedBytesOnlyAsAvroReadsThem() throws IOException {
    Random random = new Random(1);
    int accepted = 0;
    int declined = 0;
    for (byte[] whole : records(SCHEMA, 100)) {
      for (int i = 0; i < 100; i++) {
        byte[] bytes = whole.clone();
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
        TokenBatch ours = TokenBatchReader.read(bytes, 0);
        if (ours == null) {
          declined++;
        } else {
          accepted++;
          assertThat(ours).isEqualTo(byAvro(bytes));
        }
      }
    }
    assertThat(List.of(accepted, declined)).allMatch(count -> count > 100);
  }

  @Test
  void neverTakesANumberPast32BitsForItsLowBits() throws IOException {
    for (byte[] whole : records(SCHEMA, 5)) {
      for (int at = 0; at < whole.length; at++) {
        ByteBuffer widened = ByteBuffer.allocate(whole.length + 4).put(whole, 0, at);
        widened.put(new byte[] {(byte) (whole[at] | 0x80), -128, -128, -128, 0x10});
        byte[] bytes = widened.put(whole, at + 1, whole.length - at - 1).array();

        TokenBatch ours = TokenBatchReader.read(bytes, 0);
        if (ours != null) {
          assertThat(ours).isEqualTo(byAvro(bytes));
        }
      }
    }
  }

  @Test
  void declinesARecordThatIsCutShortOrRunsOn() throws IOException {
    byte[] whole = records(SCHEMA, 1).get(0);
    for (int length = 0; length < whole.length + 3; length++) {
      assertThat(TokenBatchReader.read(Arrays.copyOf(whole, length), 0) != null)
          .isEqualTo(length == whole.length);
    }
  }

  @Test
  void leavesBlocksThatStateTheirSizeToAvro() throws IOException {
    for (Object random : new RandomData(SCHEMA, 20, 1L)) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      write(SCHEMA, random, EncoderFactory.get().blockingBinaryEncoder(out, null));
      byte[] bytes = out.toByteArray();

      assertThat(codec.decode(SCHEMA, bytes, 0)).isEqualTo(byAvro(bytes));
    }
  }

  @Test
  void leavesAnotherLayoutToAvroEvenWhenItsBytesWouldFit() throws IOException {
    Schema swapped =
        new Schema.Parser()
            .parse(
                SCHEMA
                    .toString()
                    .replace("\"name\":\"choice\"", "\"name\":\"?\"")
                    .replace("\"name\":\"first_position\"", "\"name\":\"choice\"")
                    .replace("\"name\":\"?\"", "\"name\":\"first_position\""));
    byte[] bytes = records(swapped, 1).get(0);

    assertThat(codec.decode(swapped, bytes, 0).getChoice())
        .isEqualTo(byAvro(bytes).getFirstPosition())
        .isNotEqualTo(byAvro(bytes).getChoice());
  }

  @Test
  void givesColumnsThatHoldTheirOwnBytesAlone() throws IOException {
    byte[] bytes = records(SCHEMA, 1).get(0);
    ByteBuffer column = codec.decode(SCHEMA, bytes, 0).getAlternatives();

    assertThat(column.clear()).isEqualTo(byAvro(bytes).getAlternatives());
  }

  private TokenBatch byAvro(byte[] bytes) throws IOException {
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
    TokenBatch batch = avro.read(null, in);
    assertThat(in.isEnd()).isTrue();
    return batch;
  }

  private static List<byte[]> records(Schema schema, int count) throws IOException {
    List<byte[]> records = new ArrayList<>();
    for (Object random : new RandomData(schema, count, 1L)) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      write(schema, random, EncoderFactory.get().binaryEncoder(out, null));
      records.add(out.toByteArray());
    }
    return records;
  }

  private static void write(Schema schema, Object value, Encoder out) throws IOException {
    new GenericDatumWriter<>(schema).write(value, out);
    out.flush();
  }
}
