package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.at;
import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.StudyEntry;
import io.fleetwatch.streams.lag.state.FleetProcessor;
import io.fleetwatch.streams.study.StudyProcessor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;

/** No valid input is known to break a rule, so these damage what the rule reads from its store. */
class SetAsideTest {
  /** Applies a change to every stored value of one type. */
  private static <K, V> void tamper(KeyValueStore<K, V> store, Consumer<V> change) {
    List<KeyValue<K, V>> entries = new ArrayList<>();
    try (KeyValueIterator<K, V> all = store.all()) {
      all.forEachRemaining(entries::add);
    }
    entries.forEach(entry -> change.accept(entry.value));
    store.putAll(entries);
  }

  private static Consumer<Fact> runStart(Instant start) {
    return fact -> {
      if (fact.getBody() instanceof Run run) {
        run.setStart(start);
      }
    };
  }

  @Test
  void aFleetIsSetAsideAloneKeepsItsFactsAndRecovers() {
    Story broken =
        new Story("live", "broken").mark(0, run("a", "m", 0).setSpike(null).setEnd(at(30)));
    broken.polls(0, 900, 1, 1).load(60, 780, HIGH);
    Story sound = new Story("live", "sound").polls(0, 400, 1, 1).load(60, 300, HIGH);
    try (LagDriver lag = LagDriver.forgetful(0)) {
      lag.play(broken, 0, 20);
      tamper(lag.<Bytes, Fact>store(FleetProcessor.FACTS), runStart(null));
      for (int t = 20; t < 400; t += 10) {
        lag.play(broken, t, t + 10);
        lag.play(sound, t, t + 10);
      }

      assertThat(lag.all(Topics.ALERTS))
          .extracting(Alert::getKind, alert -> alert.getLabels().get("resource"))
          .containsExactly(
              tuple(AlertKind.RULE_FAILED, "broken"),
              tuple(AlertKind.DECISION_LAG_OVER_LIMIT, "sound"));
      assertThat(lag.all(Topics.EPISODES))
          .isNotEmpty()
          .allMatch(e -> e.getFleet().equals(sound.fleet));

      tamper(lag.<Bytes, Fact>store(FleetProcessor.FACTS), runStart(at(0)));
      lag.play(broken, 400, 900);

      assertThat(lag.latest(Topics.ALERTS))
          .filteredOn(alert -> alert.getLabels().get("resource").equals("broken"))
          .extracting(Alert::getKind, Alert::getState)
          .containsExactly(
              tuple(AlertKind.DECISION_LAG_OVER_LIMIT, AlertState.FIRING),
              tuple(AlertKind.RULE_FAILED, AlertState.RESOLVED));
      assertThat(lag.latest(Topics.EPISODES).get(0).getOnset()).isEqualTo(at(60));
      assertThat(lag.all(Topics.DEAD_LETTERS)).isEmpty();
    }
  }

  @Test
  void aRecordThatCannotEvenBeMergedIsADeadLetterAndLeavesNoneOfItsFacts() {
    Story story = new Story().mark(0, run("a", "m", 0));
    try (LagDriver lag = LagDriver.forgetful(0)) {
      lag.play(story, 0, 1);
      tamper(
          lag.<Bytes, Fact>store(FleetProcessor.FACTS),
          fact -> fact.setBody(new RequestTally(at(0), 0L, 0L)));
      int facts = lag.entries(FleetProcessor.FACTS);

      lag.send(
          new RunReport(
              story.fleet,
              at(1),
              List.of(run("b", "m", 2000).build(), run("a", "m", 0).build()),
              null));

      assertThat(lag.all(Topics.DEAD_LETTERS))
          .extracting(DeadLetter::getReason)
          .containsExactly("rule_failed");
      assertThat(lag.entries(FleetProcessor.FACTS)).isEqualTo(facts);
    }
  }

  @Test
  void aStudyIsSetAsideWithoutAWinnerUntilItCanBeRankedAgain() {
    Story first = new Story("march", "a").trial(run("a", "m", 0), 5, 60, 2, 10).complete(9000);
    Story second = new Story("march", "b").trial(run("b", "m", 0), 9, 60, 2, 20).complete(9000);
    try (LagDriver lag = new LagDriver(9000)) {
      lag.send(first.reports());
      tamper(
          lag.<String, StudyEntry>store(StudyProcessor.STORE),
          entry -> entry.getMeasurement().getTrial().setDecisionLagSeconds(null));
      lag.send(second.reports());
      lag.advance(Duration.ofSeconds(10));

      assertThat(lag.latest(Topics.RANKINGS)).isEmpty();
      assertThat(lag.all(Topics.ALERTS))
          .extracting(Alert::getKind)
          .containsExactly(AlertKind.RULE_FAILED);

      lag.send(new Story("march", "a").mark(9000, run("a", "m", 0).setPricePerHour(2.0)).reports());
      lag.advance(Duration.ofSeconds(10));

      assertThat(lag.latest(Topics.RANKINGS)).extracting(Ranking::getWinner).containsExactly("a");
      assertThat(lag.latest(Topics.ALERTS))
          .extracting(Alert::getState)
          .containsExactly(AlertState.RESOLVED);
    }
  }
}
