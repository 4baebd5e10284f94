package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.LOW;
import static io.fleetwatch.streams.lag.Story.at;
import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.lag.alerts.FleetAlertSettings;
import io.fleetwatch.streams.lag.state.FleetProcessor;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import org.junit.jupiter.api.Test;

class LagTopologyTest {
  @Test
  void anImportSettlesOnWhatItsFilesGiveAndAlertsNobody() {
    Story story =
        new Story("march", "chat")
            .trial(run("fast", "heavy", 0), 5, 61, 3, 40)
            .trial(run("idle", "heavy", 1800), 0, 0, 1, 356)
            .complete(100_000);
    try (LagDriver lag = new LagDriver(2990)) {
      lag.send(story.reports());

      assertThat(lag.latest(Topics.TRIALS)).hasSize(2).isEqualTo(story.trials());
      assertThat(lag.latest(Topics.RANKINGS)).containsExactly(story.ranking());
      assertThat(lag.all(Topics.ALERTS)).isEmpty();
    }
  }

  @Test
  void aBackfillAlertsOnAFleetThatIsStillUndecided() {
    Story story = new Story().polled().polls(0, 900, 1, 1).load(300, 840, HIGH);
    try (LagDriver lag = new LagDriver(900)) {
      lag.send(story.reports());

      assertThat(lag.all(Topics.ALERTS))
          .extracting(Alert::getKind)
          .containsExactly(AlertKind.DECISION_LAG_OVER_LIMIT);
    }
  }

  @Test
  void aRevisedMetricRetractsItsEpisodeAndWindows() {
    Story story =
        new Story()
            .polled()
            .polls(0, 400, 1, 1)
            .load(60, 120, HIGH)
            .buckets(Signal.LOAD, 60, 120, LOW, 300);
    try (LagDriver lag = new LagDriver(0)) {
      lag.play(story, 0, 400);

      assertThat(lag.all(Topics.EPISODES)).hasSize(2).containsOnlyOnce((Episode) null);
      assertThat(lag.all(Topics.LAG_WINDOWS)).hasSize(4);
      assertThat(lag.latest(Topics.LAG_WINDOWS)).isEmpty();
    }
  }

  @Test
  void aRunDeclaredAfterwardsTakesOverASettledEpisode() {
    Story story = new Story().polled().load(0, 360, LOW).load(360, 600, HIGH).load(600, 2000, LOW);
    story
        .polls(0, 400, 1, 1)
        .asks(395, 2)
        .polls(400, 700, 2, 1)
        .polls(700, 2100, 2, 2)
        .mark(2100, run("late", "mid", 0));
    try (LagDriver lag = new LagDriver(0)) {
      lag.play(story, 0, 2100);
      assertThat(lag.latest(Topics.EPISODES))
          .extracting(Episode::getDecisionLagSeconds, Episode::getSettled)
          .containsExactly(tuple(35.0, true));
      lag.play(story, 2100, 2101);
      lag.advance(Duration.ofSeconds(10));

      assertThat(lag.latest(Topics.EPISODES)).isEqualTo(story.episodes());
      assertThat(lag.latest(Topics.TRIALS))
          .extracting(Trial::getDecisionLagSeconds)
          .containsExactly(95.0);
      assertThat(lag.latest(Topics.FLEET_STATUS).get(0).getOutcomes())
          .isEqualTo(Map.of("decided", 1L));
    }
  }

  @Test
  void postedRowsSettleOnceTheirFleetIsIdle() {
    Story story = new Story().trial(run("a", "mid", 0), 5, 60, 2, 10);
    try (LagDriver lag = new LagDriver(86_400)) {
      lag.send(story.reports());
      assertThat(lag.latest(Topics.TRIALS)).extracting(Trial::getSettled).containsExactly(false);
      lag.advance(Duration.ofMinutes(6));
      lag.advance(Duration.ofSeconds(10));

      assertThat(lag.latest(Topics.RANKINGS)).containsExactly(story.ranking());
    }
  }

  @Test
  void aRunPostedMonthsLaterGivesItsTrialWhicheverTableComesFirst() {
    List<List<Topic<?>>> orders =
        Arbitraries.<Topic<?>>of(Topics.RUNS, Topics.CAPACITY, Topics.REQUESTS, Topics.METRICS)
            .list()
            .ofSize(4)
            .uniqueElements()
            .allValues()
            .orElseThrow()
            .toList();
    try (LagDriver lag = new LagDriver(Duration.ofDays(200).toSeconds())) {
      for (List<Topic<?>> order : orders) {
        Story story =
            new Story("live", "fleet-" + orders.indexOf(order))
                .mark(0, run("a", "mid", 0).setSpike(null).setEnd(at(240)).setLoadThreshold(10.0))
                .polls(0, 100, 1, 1)
                .polls(100, 240, 2, 2)
                .load(0, 60, LOW)
                .load(60, 240, HIGH)
                .tally(60, 200, 10);
        for (Topic<?> topic : order) {
          lag.send(story.reports().stream().filter(topic.type()::isInstance).toList());
        }
      }

      assertThat(lag.all(Topics.DEAD_LETTERS)).isEmpty();
      assertThat(lag.latest(Topics.TRIALS))
          .hasSize(24)
          .extracting(Trial::getDecisionLagSeconds, Trial::getBreachPercent, Trial::getFeasible)
          .containsOnly(tuple(40.0, 5.0, true));
    }
  }

  @Test
  void aCorrectedRunLeavesOneStudyForAnotherAndSetsItsLimit() {
    Story story =
        new Story()
            .trial(run("a", "mid", 0).setStudy("right"), 100, 60, 2, 50)
            .trial(run("b", "mid", 1200).setStudy("typo"), 5, 60, 2, 90);
    story.mark(2500, run("b", "mid", 1200).setStudy("right").setMaxLagSeconds(60.0)).complete(9000);
    try (LagDriver lag = new LagDriver(9000)) {
      lag.play(story, 0, 9001);
      lag.advance(Duration.ofSeconds(10));

      assertThat(lag.latest(Topics.TRIALS)).isEqualTo(story.trials());
      assertThat(lag.latest(Topics.RANKINGS))
          .extracting(Ranking::getStudy, Ranking::getWinner)
          .containsExactly(tuple("right", "b"));
    }
  }

  @Test
  void badRecordsBecomeDeadLettersAndChangeNothing() {
    try (LagDriver lag = new LagDriver(0)) {
      lag.send(new Story().polls(0, 10, 1, 1).reports());
      int facts = lag.entries(FleetProcessor.FACTS);
      lag.send(Topics.METRICS, "live|||chat", new byte[] {1, 2, 3}, at(0));
      lag.send(new Story().polls(7200, 7210, 1, 1).reports());
      lag.send(new Story().polls(-300_000, -299_990, 1, 1).reports());
      lag.send(new Story().polls(10, 20, -1, 1).load(0, 60, Double.NaN).tally(130, 5, 6).reports());

      assertThat(lag.all(Topics.DEAD_LETTERS))
          .extracting(DeadLetter::getReason)
          .containsExactly("undecodable", "future", "late", "invalid", "invalid", "invalid");
      assertThat(lag.entries(FleetProcessor.FACTS)).isEqualTo(facts);
      assertThat(lag.all(Topics.FLEET_STATUS)).hasSize(1);
    }
  }

  @Test
  void stateStaysFlatAndGoesWhenTheFleetIsIdle() {
    Duration kept = Duration.ofMinutes(30);
    LagSettings brief =
        new LagSettings(
            List.of(Duration.ofMinutes(5)),
            kept,
            kept,
            kept,
            Duration.ofMinutes(1),
            FleetAlertSettings.DEFAULTS);
    Story story = new Story().load(0, 12_000, LOW);
    for (int start = 0; start < 12_000; start += 1200) {
      story.trial(run("a", "mid", start), 10, 60, 2, 10);
    }
    try (LagDriver lag = new LagDriver(0, brief)) {
      lag.play(story, 0, 6000);
      int facts = lag.entries(FleetProcessor.FACTS);
      lag.play(story, 6000, 12_000);
      assertThat(lag.entries(FleetProcessor.FACTS)).isEqualTo(facts);
      for (int minute = 0; minute < 45; minute++) {
        lag.advance(Duration.ofMinutes(1));
      }

      assertThat(List.of("fleets", "fleet-facts", "study-trials"))
          .map(lag::entries)
          .containsOnly(0);
      assertThat(lag.latest(Topics.FLEET_STATUS)).isEmpty();
      assertThat(lag.latest(Topics.EPISODES)).isEqualTo(story.episodes());
      assertThat(lag.latest(Topics.TRIALS)).containsExactlyInAnyOrderElementsOf(story.trials());
    }
  }
}
