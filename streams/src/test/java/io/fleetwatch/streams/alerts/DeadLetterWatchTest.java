package io.fleetwatch.streams.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.DeadLetterTotal;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.streams.MemoryRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeadLetterWatchTest {
  private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
  private static final String TOKENS = "fleetwatch.tokens";
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration QUIET = Duration.ofMinutes(15);

  private final Wire wire = MemoryRegistry.wire();
  private TopologyTestDriver driver;

  @AfterEach
  void close() {
    driver.close();
  }

  @Test
  void firesAWarningAndResolvesAfterAQuietSpell() {
    start(1);
    send(TOKENS, "invalid");
    driver.advanceWallClockTime(SECOND);

    List<Alert> fired = read(Topics.ALERTS);
    assertThat(fired).hasSize(1);
    assertThat(fired.get(0).getId()).isEqualTo("dead_letters|topic=fleetwatch.tokens");
    assertThat(fired.get(0).getSeverity()).isEqualTo(Severity.WARNING);
    assertThat(fired.get(0).getEvidence()).containsEntry("latest_detail", "why");

    driver.advanceWallClockTime(QUIET.minusSeconds(2));
    assertThat(read(Topics.ALERTS)).isEmpty();
    driver.advanceWallClockTime(SECOND);
    assertThat(read(Topics.ALERTS))
        .extracting(Alert::getState)
        .containsExactly(AlertState.RESOLVED);
  }

  @Test
  void aFloodMakesOneTotalATickAndStaysAWarning() {
    start(1);
    send(TOKENS, "late");
    driver.advanceWallClockTime(SECOND);
    for (int i = 0; i < 500; i++) {
      send(TOKENS, "undecodable");
    }
    driver.advanceWallClockTime(SECOND);
    assertThat(read(Topics.ALERTS)).hasSize(1);
    driver.advanceWallClockTime(Duration.ofSeconds(30));

    assertThat(read(Topics.DEAD_LETTER_TOTALS))
        .extracting(DeadLetterTotal::getReasons)
        .containsExactly(Map.of("late", 1L), Map.of("late", 1L, "undecodable", 500L));
    Alert update = read(Topics.ALERTS).get(0);
    assertThat(update.getSeverity()).isEqualTo(Severity.WARNING);
    assertThat(update.getEvidence()).containsEntry("reasons", "late 1, undecodable 500");
  }

  @Test
  void theThresholdCountsOneSpellWhileTheTotalCountsAll() {
    start(2);
    send(TOKENS, "late");
    driver.advanceWallClockTime(QUIET);
    send(TOKENS, "late");
    driver.advanceWallClockTime(SECOND);
    assertThat(read(Topics.ALERTS)).isEmpty();

    send(TOKENS, "late");
    driver.advanceWallClockTime(SECOND);
    assertThat(read(Topics.ALERTS).get(0).getEvidence()).containsEntry("dead_letters", "2");
    assertThat(read(Topics.DEAD_LETTER_TOTALS))
        .last()
        .isEqualTo(new DeadLetterTotal(TOKENS, Map.of("late", 3L), START));
  }

  @Test
  void garbageOnItsOwnInputIsSkipped() {
    start(1);
    pipe(TOKENS, new byte[] {1, 2, 3});
    pipe(null, null);
    pipe("another key", encoded(TOKENS, "late"));
    send("someone.elses.topic", "late");
    send(TOKENS, "a reason of its own");
    driver.advanceWallClockTime(SECOND);

    assertThat(read(Topics.DEAD_LETTER_TOTALS))
        .containsExactly(new DeadLetterTotal(TOKENS, Map.of("other", 1L), START));
  }

  private void start(int threshold) {
    StreamsBuilder builder = new StreamsBuilder();
    DeadLetterWatch.addTo(builder, wire, new DeadLetterSettings(threshold, QUIET));
    driver = new TopologyTestDriver(builder.build(), new Properties(), START);
  }

  private void send(String topic, String reason) {
    pipe(topic, encoded(topic, reason));
  }

  private byte[] encoded(String topic, String reason) {
    DeadLetter letter =
        DeadLetter.newBuilder()
            .setTopic(topic)
            .setPartition(0)
            .setOffset(7)
            .setTime(START)
            .setReason(reason)
            .setDetail("why")
            .setValue(ByteBuffer.allocate(3))
            .setValueBytes(3)
            .build();
    return wire.serde(Topics.DEAD_LETTERS)
        .serializer()
        .serialize(wire.name(Topics.DEAD_LETTERS), letter);
  }

  private void pipe(String key, byte[] value) {
    driver
        .createInputTopic(
            wire.name(Topics.DEAD_LETTERS), new StringSerializer(), new ByteArraySerializer())
        .pipeInput(key, value);
  }

  private <T extends SpecificRecord> List<T> read(Topic<T> topic) {
    return driver
        .createOutputTopic(
            wire.name(topic), new StringDeserializer(), wire.serde(topic).deserializer())
        .readValuesToList();
  }
}
