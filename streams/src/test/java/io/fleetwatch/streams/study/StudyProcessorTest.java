package io.fleetwatch.streams.study;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.StudyEntry;
import io.fleetwatch.schemas.state.TrialChange;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.StateSerde;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Studies large enough to be kept in memory between their changes. */
class StudyProcessorTest {
  private static final Duration RETENTION = Duration.ofDays(1);

  private final MockProcessorContext<String, Outlet.Item> context = new MockProcessorContext<>();
  private final StudyProcessor processor = new StudyProcessor(RETENTION);
  private final Map<Integer, TrialMeasurement> sent = new HashMap<>();
  private final Map<Topic<?>, Map<String, SpecificRecord>> topics = new HashMap<>();
  private final Random random = new Random(0);
  private KeyValueStore<String, StudyEntry> store;

  @BeforeEach
  void start() {
    store =
        Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore(StudyProcessor.STORE),
                Serdes.String(),
                new StateSerde<>(StudyEntry.class))
            .withLoggingDisabled()
            .build();
    store.init(context.getStateStoreContext(), store);
    context.setCurrentSystemTimeMs(0);
    processor.init(context);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 30})
  void afterEveryChangeTheTopicsHoldWhatTheWholeStudyGives(int configs) {
    for (int change = 0; change < 300; change++) {
      int run = random.nextInt(40);
      send(run, random.nextInt(5) == 0 ? null : measurement(run, configs));
      assertAgreesWithTheWholeStudy();
    }
    List.copyOf(sent.keySet()).forEach(run -> send(run, null));

    assertThat(latest(Topics.RANKINGS)).isEmpty();
    assertThat(latest(Topics.TRIALS)).isEmpty();
  }

  @Test
  void aStudyOfManyConfigurationsListsItsBestAndSaysHowManyItHas() {
    for (int run = 0; run < 130; run++) {
      TrialMeasurement measurement = measurement(run, 1);
      measurement.getTrial().setConfig("c" + run);
      send(run, measurement);
    }

    Ranking published = latest(Topics.RANKINGS).get(0);
    assertThat(published.getConfigs()).isEqualTo(whole().ranking().getConfigs().subList(0, 100));
    assertThat(published.getFamilies()).isEqualTo(whole().ranking().getFamilies());
    assertThat(published.getWarnings()).last().asString().contains("best 100 of 130");
  }

  @Test
  void aTrialThatBreaksARuleSetsItsStudyAsideUntilItIsReplaced() {
    sendRuns(0, 20);
    TrialMeasurement broken = measurement(20, 3);
    broken.getTrial().setCost(Double.NaN);

    send(20, broken);
    sendRuns(21, 23);

    assertThat(latest(Topics.RANKINGS)).isEmpty();
    assertThat(latest(Topics.ALERTS))
        .extracting(Alert::getState)
        .containsExactly(AlertState.FIRING);

    sendRuns(20, 21);

    assertAgreesWithTheWholeStudy();
    assertThat(latest(Topics.ALERTS))
        .extracting(Alert::getState)
        .containsExactly(AlertState.RESOLVED);
  }

  @Test
  void aRevivedTaskForgetsWhatItsAbortedTransactionAdded() {
    sendRuns(0, 20);
    store.delete("live|s|19");
    sent.remove(19);

    processor.init(context);
    sendRuns(20, 21);

    assertThat(latest(Topics.RANKINGS)).containsExactly(whole().ranking());
  }

  @Test
  void expiredTrialsLeaveTheNextRanking() {
    sendRuns(0, 20);
    context.scheduledPunctuators().get(0).getPunctuator().punctuate(RETENTION.toMillis() + 1);
    sent.clear();

    sendRuns(20, 21);

    assertThat(latest(Topics.RANKINGS)).containsExactly(whole().ranking());
  }

  private void assertAgreesWithTheWholeStudy() {
    if (!sent.isEmpty()) {
      assertThat(latest(Topics.RANKINGS)).containsExactly(whole().ranking());
      assertThat(latest(Topics.TRIALS)).containsExactlyInAnyOrderElementsOf(whole().trials());
    }
  }

  private Study whole() {
    return Study.of(sent.values(), StudyLimits.UNSET);
  }

  private void sendRuns(int from, int to) {
    for (int run = from; run < to; run++) {
      send(run, measurement(run, 3));
    }
  }

  private void send(int run, TrialMeasurement measurement) {
    sent.compute(run, (same, old) -> measurement);
    processor.process(new Record<>("live|s", new TrialChange("" + run, measurement, true), 0));
    for (var forward : context.forwarded()) {
      Outlet.Item item = forward.record().value();
      topics
          .computeIfAbsent(item.topic(), topic -> new HashMap<>())
          .compute(forward.record().key(), (key, old) -> item.value());
    }
    context.resetForwards();
  }

  private <T extends SpecificRecord> List<T> latest(Topic<T> topic) {
    return topics.getOrDefault(topic, Map.of()).values().stream().map(topic.type()::cast).toList();
  }

  private TrialMeasurement measurement(int run, int configs) {
    Instant start = Instant.ofEpochSecond(1000L * random.nextInt(50));
    Trial trial =
        Trial.newBuilder()
            .setFleet(FleetId.newBuilder().setResource("chat").build())
            .setStudy("s")
            .setRunId("r" + run)
            .setFamily("f" + random.nextInt(3))
            .setConfig("c" + random.nextInt(configs))
            .setMix(rarely() ? "rare" : "usual")
            .setStart(start)
            .setOnset(start)
            .setEnd(start.plusSeconds(600))
            .setOutcome(rarely() ? Outcome.BLOCKED : Outcome.DECIDED)
            .setDecisionLagSeconds(rarely() ? 125.0 : random.nextInt(100))
            .setUncertaintySeconds(10.0)
            .setStartCount(rarely() ? 2 : 1)
            .setBreachPercent(rarely() ? null : Double.valueOf(random.nextInt(4)))
            .setCost(rarely() ? null : Double.valueOf(random.nextDouble()))
            .setLimitSeconds(0)
            .setFeasible(false)
            .setReason("")
            .setSettled(!rarely())
            .build();
    Run marks =
        Run.newBuilder()
            .setRunId(trial.getRunId())
            .setMaxLagSeconds(rarely() ? Double.valueOf(90 + random.nextInt(60)) : null)
            .setMaxBreachPercent(rarely() ? Double.valueOf(2) : null)
            .setCostWeight(rarely() ? Double.valueOf(random.nextDouble()) : null)
            .setBadInput(rarely() ? "line " + run : null)
            .build();
    return TrialMeasurement.newBuilder()
        .setTrial(trial)
        .setRun(marks)
        .setOutsideRise(rarely())
        .build();
  }

  private boolean rarely() {
    return random.nextInt(30) == 0;
  }
}
