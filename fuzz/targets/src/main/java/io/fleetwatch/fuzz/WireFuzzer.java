package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;

import io.fleetwatch.schemas.AvroSerde;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenCheck;
import io.fleetwatch.streams.lag.Recomputation;
import io.fleetwatch.streams.lag.ReportCheck;
import io.fleetwatch.streams.lag.rules.FleetReport;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;

/**
 * Any record value is refused, or survives being written again. The rules can judge what their
 * checks let in. The first byte picks the topic, and how many of the rest are the schema header.
 */
public final class WireFuzzer {
  private static final Instant RECEIVED = Instant.parse("2030-01-01T00:00:00Z");
  private static final List<Integer> HEADER_BYTES = List.of(0, 5, 17);
  private static final Map<Topic<?>, Serde<?>> SERDES = new HashMap<>();

  private WireFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    if (bytes.length == 0) {
      return;
    }
    int choice = Byte.toUnsignedInt(bytes[0]);
    int header = HEADER_BYTES.get(choice / Topics.ALL.size() % HEADER_BYTES.size());
    int body = Math.min(bytes.length, 1 + header);
    RecordHeaders headers = new RecordHeaders();
    if (header > 0) {
      headers.add(AvroSerde.SCHEMA_HEADER, Arrays.copyOfRange(bytes, 1, body));
    }
    read(
        Topics.ALL.get(choice % Topics.ALL.size()),
        headers,
        Arrays.copyOfRange(bytes, body, bytes.length));
  }

  @SuppressWarnings("unchecked")
  static <T extends SpecificRecord> Serde<T> serde(Topic<T> topic) {
    return (Serde<T>)
        SERDES.computeIfAbsent(
            topic, unused -> new AvroSerde<>(topic.type(), new ReleasedRegistry(topic.schema())));
  }

  private static <T extends SpecificRecord> void read(
      Topic<T> topic, RecordHeaders headers, byte[] value) {
    Serde<T> serde = serde(topic);
    T record;
    try {
      record = serde.deserializer().deserialize(topic.name(), headers, value);
    } catch (SerializationException e) {
      Invariants.checkRefusal(e.getMessage());
      return;
    }
    byte[] again = serde.serializer().serialize(topic.name(), record);
    require(
        Invariants.isSame(record, serde.deserializer().deserialize(topic.name(), again)),
        "a record survives being written again");
    if (record instanceof TokenBatch tokens && TokenCheck.fault(tokens).isEmpty()) {
      Invariants.checkVerdicts(tokens);
    } else if (FleetReport.TOPICS.contains(topic) && ReportCheck.of(record, RECEIVED).isEmpty()) {
      Recomputation.of(List.of(record)).trials().forEach(Invariants::check);
    }
  }
}
