package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.LOW;
import static io.fleetwatch.streams.lag.Story.at;
import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagParts;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.OnsetSource;
import io.fleetwatch.schemas.lag.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EpisodeRulesTest {
  private static Story rising() {
    return new Story().load(0, 300, LOW).load(300, 720, HIGH).load(720, 1200, LOW);
  }

  @Test
  void breaksTheLagDownIntoAlarmDecisionAndCapacity() {
    Story story = rising().polls(0, 400, 1, 1).alarm(390).asks(395, 2).polls(400, 500, 2, 1);
    story.asks(495, 6).polls(500, 600, 6, 1).polls(600, 800, 6, 2).polls(800, 1200, 6, 6);

    assertThat(story.episodes())
        .containsExactly(
            Episode.newBuilder()
                .setFleet(story.fleet)
                .setOnset(at(300))
                .setOnsetSource(OnsetSource.LOAD)
                .setOnsetBucketSeconds(60)
                .setOutcome(Outcome.DECIDED)
                .setBaseline(1)
                .setAlarmLagSeconds(90.0)
                .setDecisionLagSeconds(95.0)
                .setUncertaintySeconds(0.0)
                .setAvailabilityLagSeconds(300.0)
                .setPeakDesired(6)
                .setPeakLagSeconds(195.0)
                .setLimitSeconds(120)
                .setLagParts(new LagParts(null, null, null, 95.0))
                .setSettled(true)
                .setDurationSeconds(500.0)
                .build());
  }

  @Test
  void severalPollsMayShowADecisionBeforeItsActivity() {
    Story story = rising().polls(0, 400, 1, 1).polls(401, 402, 2, 1).polls(402, 403, 2, 1);
    story.asks(403, 2).polls(410, 500, 2, 1).polls(500, 1200, 2, 2);

    assertThat(story.episodes().get(0))
        .extracting(Episode::getOutcome, Episode::getDecisionLagSeconds)
        .containsExactly(Outcome.DECIDED, 103.0);
  }

  @Test
  void capacityThatAPollShowsJustBeforeTheActivityIsAvailableWithTheDecision() {
    Story story =
        rising().polls(0, 400, 1, 1).polls(402, 403, 2, 2).asks(403, 2).polls(410, 1200, 2, 2);

    assertThat(story.episodes().get(0).getAvailabilityLagSeconds()).isEqualTo(103);
  }

  @Test
  void theNextEpisodeOpensWhenCapacityArrivesAndLoadStaysHigh() {
    Story story =
        rising().polls(0, 320, 1, 1).asks(315, 2).polls(320, 450, 2, 1).polls(450, 1200, 2, 2);

    assertThat(story.episodes())
        .extracting(
            Episode::getOnset, Episode::getBaseline, Episode::getOutcome, Episode::getOverLimit)
        .containsExactly(
            tuple(at(300), 1, Outcome.DECIDED, false),
            tuple(at(450), 2, Outcome.NO_DECISION, true));
  }

  @Test
  void aStalePollNeitherLowersTheBaselineNorMakesADecision() {
    Story story = rising().polls(0, 320, 1, 1).asks(295, 3).polls(320, 1200, 3, 1);

    assertThat(story.episodes())
        .extracting(Episode::getBaseline, Episode::getOutcome)
        .containsExactly(tuple(3, Outcome.NO_DECISION));
  }

  @Test
  void aPollJustAheadOfItsActivityTakesThatActivitysTimeAndCause() {
    Story policy = rising().polls(0, 350, 1, 1).polls(350, 1200, 2, 1).asks(354, 2);
    Story schedule =
        rising()
            .polls(0, 350, 1, 1)
            .polls(350, 1200, 2, 1)
            .activity(354, 2, Trigger.SCHEDULE, ActivityStatus.SUCCESSFUL);

    assertThat(policy.episodes().get(0))
        .extracting(Episode::getDecisionLagSeconds, Episode::getPollOnly)
        .containsExactly(54.0, false);
    assertThat(schedule.episodes().get(0))
        .extracting(Episode::getOutcome, Episode::getBaseline)
        .containsExactly(Outcome.NO_DECISION, 2);
  }

  @Test
  void aScaleInBeforeTheDecisionLowersTheBaseline() {
    Story story =
        rising()
            .polls(0, 320, 4, 4)
            .asks(315, 2)
            .polls(320, 380, 2, 2)
            .asks(375, 3)
            .polls(380, 1200, 3, 2);

    assertThat(story.episodes().get(0))
        .extracting(Episode::getBaseline, Episode::getDecisionLagSeconds)
        .containsExactly(2, 75.0);
  }

  @Test
  void aFailedRequestTimesTheDecisionAndBlocksUntilOneSucceeds() {
    Story story =
        rising().polls(0, 500, 1, 1).activity(331, 4, Trigger.POLICY, ActivityStatus.FAILED);
    Episode blocked = story.episodes().get(0);
    Episode freed = story.asks(495, 4).polls(500, 1200, 4, 1).episodes().get(0);

    assertThat(List.of(blocked, freed))
        .extracting(Episode::getOutcome, Episode::getDecisionLagSeconds)
        .containsExactly(tuple(Outcome.BLOCKED, 31.0), tuple(Outcome.DECIDED, 31.0));
  }

  @Test
  void aBlipSubsidesExceptAsARunsFirstEpisode() {
    Story story = new Story().polls(0, 1200, 1, 1).load(300, 360, HIGH).load(360, 1200, LOW);

    assertThat(story.episodes()).extracting(Episode::getOutcome).containsExactly(Outcome.SUBSIDED);
    assertThat(story.mark(0, run("a", "m", 0).setSpike(null)).episodes())
        .extracting(Episode::getOutcome)
        .containsExactly(Outcome.NO_DECISION);
  }

  @Test
  void aFleetAtItsMaximumIsNotSaidToBeUndecided() {
    Story story = rising().policy(p -> p.setMaxCapacity(4)).polls(0, 1200, 4, 4);

    assertThat(story.episodes()).extracting(Episode::getOutcome).containsExactly(Outcome.AT_MAX);
  }

  @Test
  void aRaisedMaximumOpensTheNextEpisode() {
    Story story = rising().policy(p -> p.setMaxCapacity(4)).polls(0, 500, 4, 4);
    story.policy(p -> p.setMaxCapacity(8)).polls(500, 530, 4, 4);
    story.asks(530, 6).polls(530, 1200, 6, 4);

    assertThat(story.episodes())
        .extracting(Episode::getOnset, Episode::getOutcome, Episode::getDecisionLagSeconds)
        .containsExactly(
            tuple(at(300), Outcome.AT_MAX, null), tuple(at(500), Outcome.DECIDED, 30.0));
  }

  @Test
  void aLateRequestAboveTheKnownMaximumHasNoLag() {
    Story story = rising().policy(p -> p.setMaxCapacity(4)).polls(0, 500, 4, 4);
    Episode blocked =
        story.activity(470, 6, Trigger.POLICY, ActivityStatus.FAILED).episodes().get(0);
    Episode granted = story.asks(495, 6).polls(500, 1200, 6, 4).episodes().get(0);

    assertThat(List.of(blocked, granted))
        .extracting(Episode::getOutcome, Episode::getDecisionLagSeconds)
        .containsExactly(tuple(Outcome.BLOCKED, null), tuple(Outcome.AT_MAX, null));
  }

  @Test
  void aMaximumRaisedBeforeItIsReachedExcusesNothing() {
    Story story = rising().policy(p -> p.setMaxCapacity(4)).polls(0, 400, 2, 2);
    story.policy(p -> p.setMaxCapacity(8)).polls(400, 450, 2, 2);
    story.activity(450, 4, Trigger.SCHEDULE, ActivityStatus.SUCCESSFUL).polls(450, 1200, 4, 4);

    assertThat(story.episodes())
        .extracting(Episode::getOnset, Episode::getOutcome)
        .containsExactly(tuple(at(300), Outcome.NO_DECISION));
  }

  @Test
  void anUnwatchedFleetIsNotAccused() {
    assertThat(rising().polls(0, 330, 1, 1).episodes())
        .extracting(Episode::getOutcome, Episode::getOverLimit)
        .containsExactly(tuple(Outcome.NO_DATA, false));
    assertThat(rising().polls(400, 1200, 1, 1).episodes())
        .extracting(Episode::getOnset, Episode::getOutcome)
        .containsExactly(tuple(at(300), Outcome.NO_DATA), tuple(at(400), Outcome.NO_DECISION));
  }

  @Test
  void aDecisionHoursLateKeepsItsWholeLag() {
    Story story =
        new Story()
            .load(300, 12_000, HIGH)
            .polls(0, 11_000, 1, 1)
            .asks(10_995, 2)
            .polls(11_000, 12_000, 2, 1);

    assertThat(story.episodes())
        .extracting(Episode::getDecisionLagSeconds)
        .containsExactly(10_695.0);
  }

  @Test
  void aWindowCountsUndecidedEpisodesAsOverTheLimit() {
    Story story =
        rising().polls(0, 320, 1, 1).asks(315, 2).polls(320, 450, 2, 1).polls(450, 1200, 2, 2);

    assertThat(Recomputation.of(story.reports()).windows(Duration.ofMinutes(5)))
        .extracting(LagWindow::getOutcomes, LagWindow::getOverLimit, LagWindow::getDecisionLag)
        .containsExactly(
            tuple(Map.of("decided", 1, "no-decision", 1), 1, new LagSpread(15.0, 15.0, 15.0)));
  }
}
