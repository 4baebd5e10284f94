package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.LOW;
import static io.fleetwatch.streams.lag.Story.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagParts;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.streams.lag.rules.Policy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whether load counts as high, and for how long, follows what the policy itself needs. */
class EpisodeMemoryTest {
  private static Story hpa(String pattern) {
    return new Story().pattern(Signal.LOAD, 60, 15, pattern);
  }

  private static Story alarm(String pattern) {
    return new Story()
        .policy(p -> p.setAlarmEvaluationSeconds(180))
        .pattern(Signal.LOAD, 60, 60, pattern);
  }

  private static List<Episode> overLimit(Story story) {
    return story.episodes().stream().filter(Episode::getOverLimit).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"HHHHHH-", "HHHHHHL", "HHL", "HHHHHHLLLLLL", "H-"})
  void aDeadHpaIsOneEpisodeAndOnePageWhateverItsDipsAndGaps(String cycle) {
    Story story = hpa(cycle.repeat(120 / cycle.length())).polls(0, 1860, 4, 4);

    assertThat(story.episodes())
        .extracting(Episode::getOnset, Episode::getOutcome)
        .containsExactly(tuple(at(60), Outcome.NO_DECISION));
    assertThat(story.played(1860).incidents()).extracting(Incident::paged).containsExactly(true);
  }

  @Test
  void samplesThatAnHpaMayHaveMissedAreNoFault() {
    assertThat(hpa("HLLLL".repeat(60)).polls(0, 5000, 4, 4).episodes())
        .extracting(Episode::getOutcome)
        .hasSize(60)
        .containsOnly(Outcome.SUBSIDED);
  }

  @Test
  void aDecisionAfterADipIsTimedFromTheRiseThatItAnswers() {
    Story story = hpa("HHHHLHHHLLLL").polls(0, 160, 4, 4).asks(155, 5).polls(160, 600, 5, 5);

    assertThat(story.episodes())
        .extracting(Episode::getOnset, Episode::getOutcome, Episode::getDecisionLagSeconds)
        .startsWith(tuple(at(60), Outcome.SUBSIDED, null), tuple(at(135), Outcome.DECIDED, 20.0));
  }

  @Test
  void hoveringUnderAThreeOfThreeAlarmIsNoFault() {
    assertThat(alarm("HHL".repeat(40)).polls(0, 7400, 4, 4).episodes())
        .extracting(Episode::getOutcome)
        .containsOnly(Outcome.SUBSIDED);
  }

  @Test
  void theSameHoveringIsAFaultUnderTwoOfThree() {
    Story story = alarm("HHL".repeat(40)).policy(p -> p.setAlarmDatapoints(2)).polls(0, 7400, 4, 4);

    assertThat(overLimit(story)).extracting(Episode::getOnset).containsExactly(at(60));
  }

  @Test
  void anAlarmThatIsMetAgainAndAgainIsAFault() {
    assertThat(overLimit(alarm("HHHHHHL".repeat(5)).polls(0, 2200, 4, 4))).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"180, , 420", "180, 60, 420", "30, , 90", "60, 10, 120", "300, 300, 540"})
  void theLimitAllowsLongerOnMinuteMetrics(int evaluation, Integer period, double limit) {
    FleetPolicy policy =
        FleetPolicy.newBuilder()
            .setAlarmEvaluationSeconds(evaluation)
            .setAlarmPeriodSeconds(period)
            .build();

    assertThat(new Policy(policy, null).limitSeconds()).isEqualTo(limit);
  }

  @Test
  void pointsEveryFiveMinutesAreCountedAsTheAlarmCountsThem() {
    Story healthy =
        alarm("H----".repeat(4)).polls(0, 900, 1, 1).asks(895, 2).polls(900, 1500, 2, 1);
    Story dead = alarm("H----".repeat(6)).polls(0, 1900, 1, 1);

    assertThat(overLimit(healthy)).isEmpty();
    assertThat(overLimit(dead))
        .extracting(Episode::getOnset, Episode::getLimitSeconds)
        .containsExactly(tuple(at(60), 1140.0));
  }

  @Test
  void latencyWaitsForAnAlarmOnSparsePoints() {
    Story story = alarm("L----".repeat(3) + "H----".repeat(4)).policy(p -> p.setSloSeconds(10.0));
    story.pattern(Signal.LATENCY, 960, 60, "H".repeat(20));
    story.polls(0, 1960, 1, 1).asks(1955, 2).polls(1960, 2400, 2, 1);

    assertThat(story.episodes()).isNotEmpty().noneMatch(Episode::getOverLimit);
  }

  @Test
  void latencyDoesNotAccuseAnHpaWhoseMetricIsBrieflyMissing() {
    Story story = hpa("LLLL" + "-".repeat(12) + "HH").policy(p -> p.setSloSeconds(10.0));
    story.pattern(Signal.LATENCY, 120, 15, "H".repeat(16));
    story.polls(0, 330, 4, 4).asks(325, 5).polls(330, 900, 5, 4);

    assertThat(story.episodes()).isNotEmpty().noneMatch(Episode::getOverLimit);
  }

  @Test
  void aGapInWhichTheAutoscalerMayHaveBeenBlindTooIsNotHeldAgainstIt() {
    Story story =
        hpa("H" + "-".repeat(32) + "HHHH").polls(0, 590, 4, 4).asks(585, 5).polls(590, 900, 5, 4);

    assertThat(overLimit(story)).isEmpty();
    assertThat(story.played(900).alerts()).isEmpty();
  }

  @Test
  void aFallSomewhereInAGapIsUnknown() {
    assertThat(hpa("HH" + "-".repeat(20) + "LL").polls(0, 1200, 4, 4).episodes())
        .extracting(Episode::getOutcome)
        .containsExactly(Outcome.NO_DATA);
  }

  @Test
  void anIncompleteNewestBucketNeitherHidesNorResolvesAPage() {
    Story story =
        new Story().polled().policy(p -> p.setAlarmEvaluationSeconds(180)).polls(0, 3600, 1, 1);
    story.buckets(Signal.LOAD, 60, 3600, LOW, 61).buckets(Signal.LOAD, 60, 3600, HIGH, 182);

    assertThat(story.played(3600).alerts())
        .extracting(Alert::getState)
        .containsExactly(AlertState.FIRING);
  }

  @Test
  void theNextClockStartsWhenTheCooldownEnds() {
    Story story = alarm("H".repeat(25)).policy(p -> p.setCooldownSeconds(600)).polls(0, 300, 1, 1);
    story
        .alarm(280)
        .asks(295, 2)
        .polls(300, 600, 2, 1)
        .polls(600, 1260, 2, 2)
        .asks(1255, 3)
        .polls(1260, 1500, 3, 2);

    assertThat(story.episodes())
        .extracting(
            Episode::getDecisionLagSeconds,
            Episode::getLimitSeconds,
            Episode::getOverLimit,
            Episode::getLagParts)
        .containsExactly(
            tuple(235.0, 420.0, false, new LagParts(40.0, 180.0, null, 15.0)),
            tuple(655.0, 1020.0, false, new LagParts(null, 180.0, 420.0, 55.0)));
  }

  @Test
  void aStabilisationWindowIsPartOfTheLimitAndOfTheLag() {
    Story story =
        hpa("H".repeat(30)).policy(p -> p.setStabilizationSeconds(300)).polls(0, 380, 1, 1);

    assertThat(story.asks(375, 2).polls(380, 600, 2, 1).episodes())
        .extracting(Episode::getLimitSeconds, Episode::getLagParts)
        .containsExactly(tuple(420.0, new LagParts(null, null, 300.0, 15.0)));
  }

  @Test
  void loadThatIsHighOnlyBecauseOfADeployOpensNoEpisode() {
    Story deploy = new Story().polls(0, 60, 4, 4).polls(60, 800, 4, 3).load(60, 800, 12);
    Story surge = new Story().polls(0, 60, 4, 4).polls(60, 800, 4, 3).load(60, 800, 14);

    assertThat(deploy.episodes()).isEmpty();
    assertThat(overLimit(surge)).hasSize(1);
  }

  @Test
  void aFurtherRuleIsHeldToItsOwnThresholdAndLimit() {
    ScaleOutRule queue =
        ScaleOutRule.newBuilder()
            .setName("queue")
            .setThreshold(2)
            .setAlarmEvaluationSeconds(30)
            .build();
    Story story =
        alarm("L".repeat(10)).policy(p -> p.setFurtherRules(List.of(queue))).polls(0, 700, 1, 1);
    for (int t = 100; t < 400; t += 10) {
      story.point(new MetricPoint(Signal.FURTHER_LOAD, at(t), 10, 5.0, "queue"));
      story.point(new MetricPoint(Signal.FURTHER_LOAD, at(t), 10, 0.0, "unknown"));
    }

    assertThat(overLimit(story))
        .extracting(Episode::getOnset, Episode::getLimitSeconds)
        .containsExactly(tuple(at(100), 90.0));
  }

  @Test
  void aCountThatNeverTookEffectDoesNotLowerTheBaseline() {
    Story fresh =
        new Story()
            .load(300, 900, HIGH)
            .polls(0, 320, 0, 2)
            .polls(320, 400, 2, 2)
            .polls(400, 900, 5, 2);
    Story undone =
        new Story()
            .load(300, 900, HIGH)
            .polls(0, 320, 4, 4)
            .polls(320, 350, 3, 4)
            .polls(350, 400, 4, 4)
            .polls(400, 900, 7, 4);

    assertThat(List.of(fresh, undone))
        .map(story -> story.episodes().get(0))
        .extracting(
            Episode::getBaseline,
            Episode::getDecisionLagSeconds,
            Episode::getAvailabilityLagSeconds)
        .containsExactly(tuple(2, 100.0, null), tuple(4, 100.0, null));
  }

  @Test
  void aFleetIsBlockedWhileItsLaunchesFailAndNoLonger() {
    Story story = new Story().load(60, 900, HIGH).polls(0, 100, 5, 5).polls(100, 900, 6, 5);
    story
        .activity(160, null, Trigger.RETRY, ActivityStatus.FAILED)
        .activity(280, null, Trigger.RETRY, ActivityStatus.FAILED);
    Episode failing = story.episodes().get(0);
    Episode launched =
        story.activity(400, null, Trigger.RETRY, ActivityStatus.IN_PROGRESS).episodes().get(0);

    assertThat(List.of(failing, launched))
        .extracting(Episode::getOutcome)
        .containsExactly(Outcome.BLOCKED, Outcome.DECIDED);
  }

  @Test
  void aSamplesAgeWidensTheRangeOfALagFromPolls() {
    Story story =
        new Story()
            .load(60, 900, HIGH)
            .polls(0, 100, 1, 1, poll -> poll.setAgeSeconds(14.0))
            .polls(100, 900, 2, 1);

    assertThat(story.episodes())
        .extracting(Episode::getDecisionLagSeconds, Episode::getUncertaintySeconds)
        .containsExactly(tuple(40.0, 24.0));
  }

  @Test
  void aPollWithoutADesiredCountShowsNothingOfTheDecision() {
    assertThat(
            new Story().load(60, 900, HIGH).polls(0, 100, 1, 1).polls(100, 900, null, 1).episodes())
        .extracting(Episode::getOutcome)
        .containsExactly(Outcome.NO_DATA);
  }
}
