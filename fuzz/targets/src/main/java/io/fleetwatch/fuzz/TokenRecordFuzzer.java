package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;

import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenCheck;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.kafka.common.errors.SerializationException;

/**
 * Our reader of a token record accepts only what Avro's own does, and gives the same record. Each
 * token of a record that passes the checks has one verdict.
 */
public final class TokenRecordFuzzer {
  private static final BinaryCodec<TokenBatch> CODEC = new BinaryCodec<>(TokenBatch.class);
  private static final SpecificDatumReader<TokenBatch> AVRO =
      new SpecificDatumReader<>(TokenBatch.class);

  private TokenRecordFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    TokenBatch record;
    try {
      record = CODEC.decode(CODEC.schema(), bytes, 0);
    } catch (SerializationException e) {
      Invariants.checkRefusal(e.getMessage());
      return;
    }
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
    require(
        Invariants.isSame(record, AVRO.read(null, in)) && in.isEnd(), "Avro reads the same record");
    if (TokenCheck.fault(record).isEmpty()) {
      Invariants.checkVerdicts(record);
    }
  }
}
