package io.fleetwatch.bench;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenShifts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/**
 * The obvious Streams job: one Avro record per token, a filter, and a windowed count. It counts
 * only what passes the filter and needs no repartition, which is the fastest reading of that.
 */
final class RecordPerToken {
  static final String TOKENS = "token-rows";
  static final String VIOLATIONS = "violation-rows";
  static final String COUNTS = "violation-counts";

  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final Schema ROW =
      SchemaBuilder.record("Token")
          .fields()
          .requiredString("exchange_id")
          .requiredInt("position")
          .requiredLong("time")
          .requiredBoolean("greedy")
          .requiredFloat("logprob")
          .name("alternatives")
          .type(SchemaBuilder.array().items().floatType())
          .noDefault()
          .endRecord();
  private static final GenericDatumReader<GenericRecord> READER = new GenericDatumReader<>(ROW);
  private static final GenericDatumWriter<GenericRecord> WRITER = new GenericDatumWriter<>(ROW);

  static final Serde<GenericRecord> SERDE =
      Serdes.serdeFrom((topic, row) -> encode(row), (topic, bytes) -> decode(bytes));

  private RecordPerToken() {}

  static void addTo(StreamsBuilder builder, Installation site) {
    KStream<String, GenericRecord> violations =
        builder.stream(site.extra(TOKENS), Consumed.with(Serdes.String(), SERDE))
            .filter((replica, row) -> isViolation(row));
    violations.to(site.extra(VIOLATIONS), Produced.with(Serdes.String(), SERDE));
    violations
        .groupByKey(Grouped.with("by-replica", Serdes.String(), SERDE))
        .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, WINDOW))
        .count(Materialized.as("counts"))
        .toStream()
        .to(
            site.extra(COUNTS),
            Produced.with(
                WindowedSerdes.timeWindowedSerdeFrom(String.class, WINDOW.toMillis()),
                Serdes.Long()));
  }

  /** Penalties are added to the values here, so that the job need know nothing of them. */
  static List<GenericRecord> rows(TokenBatch batch) {
    List<GenericRecord> rows = new ArrayList<>();
    TokenShifts shifts = TokenShifts.of(batch);
    for (TokenColumns token = TokenColumns.of(batch); token.next(); ) {
      if (shifts != null) {
        shifts.next(token.listed());
      }
      float emitted = token.logprob() + (shifts == null ? 0 : shifts.most());
      List<Float> alternatives = new ArrayList<>();
      for (int rank = 0; rank < token.listed(); rank++) {
        float shift = shifts == null ? 0 : shifts.least(rank);
        alternatives.add(
            shift == TokenShifts.RULED_OUT ? emitted : token.alternative(rank) + shift);
      }
      alternatives.sort(Comparator.reverseOrder());
      GenericRecord row = new GenericData.Record(ROW);
      row.put("exchange_id", batch.getExchangeId());
      row.put("position", batch.getFirstPosition() + token.index());
      row.put("time", batch.getTime().toEpochMilli());
      row.put("greedy", batch.getSampling().getGreedy());
      row.put("logprob", emitted);
      row.put("alternatives", alternatives);
      rows.add(row);
    }
    return rows;
  }

  private static boolean isViolation(GenericRecord row) {
    float best = (Float) ((List<?>) row.get("alternatives")).get(0);
    return (Boolean) row.get("greedy") && best - (Float) row.get("logprob") > TokenColumns.TIE;
  }

  private static byte[] encode(GenericRecord row) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(96);
    try {
      WRITER.write(row, EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  private static GenericRecord decode(byte[] bytes) {
    try {
      return READER.read(null, DecoderFactory.get().binaryDecoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
