package io.fleetwatch.streams.drift;

import static io.fleetwatch.streams.drift.Sheets.sheet;
import static io.fleetwatch.streams.drift.Sheets.silent;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.DriftStanding;
import io.fleetwatch.schemas.drift.ReplicaDistance;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.streams.MemoryRegistry;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriftTopologyTest {
  private static final double OFF = 0.3;

  private final Wire wire = MemoryRegistry.wire();
  @AutoClose private TopologyTestDriver driver;
  private Instant now = Instant.parse("2026-03-01T12:00:00Z");
  private int rounds;

  @BeforeEach
  void start(@TempDir Path folder) {
    Properties properties = new Properties();
    properties.putAll(StreamsDefaults.of("drift", folder, 1 << 20));
    properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "127.0.0.1:9");
    driver =
        new TopologyTestDriver(
            DriftTopology.build(wire, new StreamsConfig(properties)), properties, now);
  }

  @Test
  void namesTheOddOneOutAndPagesWhenItLasts() {
    round(sheet("a", OFF), sheet("b", 0), sheet("c", 0));
    assertThat(read(Topics.DRIFT).get(0).getReplicas())
        .map(one -> one.getReplica() + " " + one.getStanding() + " " + (one.getDistance() > 0.2))
        .containsExactly("a DIFFERS true", "b AGREES false", "c AGREES false");
    pass(DriftAlertRule.PAGE_AFTER);
    round(sheet("a", OFF), sheet("b", 0), sheet("c", 0));
    round(sheet("a", 0), sheet("b", 0), sheet("c", 0));

    List<Alert> alerts = read(Topics.ALERTS);
    assertThat(alerts)
        .map(alert -> alert.getState() + " " + alert.getSeverity())
        .containsExactly("FIRING WARNING", "FIRING CRITICAL", "RESOLVED CRITICAL");
    assertThat(alerts.get(0).getSummary())
        .isEqualTo("Replica a of chat computes something else than the other 2");
  }

  @Test
  void namesBothOfTwoAndNeverPages() {
    round(sheet("a", 0), sheet("b", OFF));
    pass(Duration.ofHours(2));
    round(sheet("a", 0), sheet("b", OFF));

    assertThat(read(Topics.ALERTS))
        .map(alert -> alert.getSeverity() + " " + alert.getSummary())
        .containsExactly("WARNING Replicas a and b of chat compute different things");
  }

  @Test
  void aSlowRollingDeployIsOneWarningFromFirstToLast() {
    for (int done = 1; done <= 5; done++) {
      AnswerSheet[] fleet = new AnswerSheet[5];
      for (int n = 0; n < fleet.length; n++) {
        fleet[n] = n < done ? sheet("new-" + n, OFF) : sheet("old-" + n, 0);
      }
      round(fleet);
      pass(Duration.ofMinutes(25));
      round(fleet);
    }

    List<Alert> alerts = read(Topics.ALERTS);
    assertThat(alerts).map(Alert::getSeverity).containsOnly(Severity.WARNING);
    assertThat(alerts).map(Alert::getSummary).anyMatch(summary -> summary.contains("in 2 groups"));
    assertThat(alerts)
        .filteredOn(alert -> alert.getState() == AlertState.RESOLVED)
        .containsExactly(alerts.get(alerts.size() - 1));
  }

  @Test
  void mixedFingerprintsAreEvidenceAndNoAlertByThemselves() {
    round(sheet("a", 0), sheet("b", 0), rebuilt(sheet("c", 0)));
    assertThat(read(Topics.ALERTS)).isEmpty();

    round(sheet("a", 0), sheet("b", 0), rebuilt(sheet("c", OFF)));
    pass(Duration.ofHours(2));
    round(sheet("a", 0), sheet("b", 0), rebuilt(sheet("c", OFF)));

    assertThat(read(Topics.ALERTS))
        .singleElement()
        .satisfies(
            alert ->
                assertThat(alert.getEvidence()).containsEntry("fingerprints", "b1: a, b; b2: c"));
  }

  @Test
  void aReplicaThatDoesNotAnswerIsNeitherAccusedNorCleared() {
    round(sheet("a", 0), sheet("b", 0), silent("c"));
    assertThat(read(Topics.DRIFT).get(0).getReplicas().get(2).getStanding())
        .isEqualTo(DriftStanding.UNKNOWN);
    assertThat(read(Topics.ALERTS)).isEmpty();

    round(sheet("a", 0), sheet("b", 0), sheet("c", OFF));
    round(sheet("a", 0), sheet("b", 0), silent("c"));
    round(silent("a"), silent("b"), sheet("c", OFF));
    assertThat(read(Topics.ALERTS)).map(Alert::getState).containsExactly(AlertState.FIRING);

    round(sheet("a", 0), sheet("b", 0));
    assertThat(read(Topics.ALERTS)).map(Alert::getState).containsExactly(AlertState.RESOLVED);
  }

  @Test
  void keepsTwoCanariesRoundsApartAndCountsARepeatOnce() {
    send("one", 2, sheet("a", 0));
    send("one", 2, sheet("a", 0));
    send("two", 2, sheet("b", OFF));
    assertThat(read(Topics.DRIFT)).isEmpty();

    send("one", 2, sheet("b", 0));

    assertThat(read(Topics.DRIFT).get(0).getReplicas())
        .map(ReplicaDistance::getStanding)
        .containsOnly(DriftStanding.AGREES);
  }

  @Test
  void forgetsWhatNoCanaryVisitsAnyMore() {
    round(sheet("a", 0), sheet("b", OFF));
    send("cut short", 2, sheet("a", 0));

    pass(DriftProcessor.IDLE.plusMinutes(2));

    assertThat(read(Topics.ALERTS))
        .map(Alert::getState)
        .containsExactly(AlertState.FIRING, AlertState.RESOLVED);
    assertThat(read(Topics.DRIFT)).last().isNull();
    assertThat(driver.getKeyValueStore(DriftTopology.SHEETS).approximateNumEntries()).isZero();
  }

  @Test
  void refusesARoundThatMakesNoSense() {
    send("round", 0, sheet("a", 0));

    assertThat(read(Topics.DEAD_LETTERS))
        .map(DeadLetter::getDetail)
        .containsExactly("sheets must be from 1 to 256");
  }

  private static AnswerSheet rebuilt(AnswerSheet sheet) {
    sheet.setFingerprint("b2");
    return sheet;
  }

  private void round(AnswerSheet... sheets) {
    rounds++;
    for (AnswerSheet sheet : sheets) {
      send("round-" + rounds, sheets.length, sheet);
    }
  }

  private void send(String round, int size, AnswerSheet sheet) {
    driver
        .createInputTopic(
            wire.name(Topics.ANSWERS),
            new StringSerializer(),
            wire.serde(Topics.ANSWERS).serializer())
        .pipeInput("chat", new RoundSheet(round, size, DriftRule.DEFAULT_LEAST_EFFECT, sheet), now);
  }

  private void pass(Duration time) {
    now = now.plus(time);
    driver.advanceWallClockTime(time);
  }

  /** What has come since the last call. */
  private <T extends SpecificRecord> List<T> read(Topic<T> topic) {
    return driver
        .createOutputTopic(
            wire.name(topic), new StringDeserializer(), wire.serde(topic).deserializer())
        .readValuesToList();
  }
}
