package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.study.StudyLimits;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class StudyRulesTest {
  private static Story idle() {
    return new Story().mark(0, run("idle", "light", 0)).polls(0, 1200, 1, 1);
  }

  @Test
  void noNeedToHurryTakesAHundredRequestsAndOnePercent() {
    assertThat(idle().tally(300, 100, 1).trials().get(0).getReason())
        .startsWith("had no need to hurry");
    assertThat(idle().tally(300, 100, 1).ranking().getWinner()).isEqualTo("idle");
    assertThat(idle().tally(300, 99, 0).ranking().getWinner()).isNull();
    assertThat(idle().tally(300, 1000, 11).ranking().getWinner()).isNull();
  }

  @Test
  void aRiseFromOutsideThePolicyIsNoExcuse() {
    Story story =
        new Story().mark(0, run("by-hand", "light", 0)).tally(300, 1000, 0).polls(0, 100, 1, 1);
    story.activity(95, 3, Trigger.OTHER, ActivityStatus.SUCCESSFUL).polls(100, 1200, 3, 3);

    assertThat(story.trials().get(0).getReason())
        .endsWith("something other than the policy raised the count");
    assertThat(story.ranking().getWinner()).isNull();
  }

  @Test
  void breachCountsTheTalliesThatReachPastTheOnset() {
    Story story =
        idle().tally(100, 100, 100).tally(270, 100, 10).tally(330, 100, 20).tally(1200, 100, 100);

    assertThat(story.trials().get(0).getBreachPercent()).isEqualTo(15.0);
  }

  @Test
  void talliesThatStopBeforeTheOnsetSayNothingOfIt() {
    Story stopped = idle().tally(120, 200, 0).tally(180, 200, 0).tally(240, 200, 0);

    assertThat(stopped.trials().get(0).getBreachPercent()).isNull();
    assertThat(stopped.ranking().getWinner()).isNull();
    assertThat(stopped.tally(290, 200, 20).trials().get(0).getBreachPercent()).isEqualTo(10.0);
    assertThat(idle().tally(0, 200, 20).trials().get(0).getBreachPercent()).isEqualTo(10.0);
  }

  @Test
  void aRunWithoutPollsIsNotMeasuredAgainstTheOneBefore() {
    Story story = idle().mark(3600, run("unpolled", "light", 3600)).asks(3915, 2);

    assertThat(story.trials().get(1))
        .extracting(Trial::getOutcome, Trial::getDecisionLagSeconds)
        .containsExactly(Outcome.NO_DATA, null);
  }

  @Test
  void withoutTalliesBreachIsTheShareOfSlowBuckets() {
    Story story = idle().mark(1, run("idle", "light", 0).setSloSeconds(2.0));
    story.buckets(Signal.LATENCY, 0, 480, 3, 60).buckets(Signal.LATENCY, 480, 1200, 1, 60);

    assertThat(story.trials())
        .extracting(Trial::getBreachPercent, Trial::getBreachSource)
        .containsExactly(tuple(20.0, "latency-buckets"));
  }

  @Test
  void costIsTheCountInServiceOverTheRunTimesThePrice() {
    Story story = new Story().trial(run("a", "m", 0).setPricePerHour(1.5), 5, 295, 4, 0);

    assertThat(story.trials().get(0).getCost())
        .isCloseTo(1.5 * (600 + 4 * 600) / 3600, within(1e-9));
  }

  @Test
  void pollsThatStopEarlyOrAnOverlapRuleATrialOut() {
    Story stopped =
        new Story()
            .mark(0, run("a", "m", 0))
            .polls(0, 310, 1, 1)
            .asks(305, 2)
            .polls(310, 890, 2, 2);
    Story overlapping =
        new Story().trial(run("a", "m", 0), 5, 60, 2, 0).mark(1000, run("b", "m", 1000));

    assertThat(stopped.trials().get(0).getReason()).startsWith("its polls stop 320 s before");
    assertThat(overlapping.trials())
        .hasSize(2)
        .allMatch(t -> !t.getFeasible() && t.getReason().startsWith("overlaps run"));
  }

  @Test
  void breachesWithinATenthOfAPointAreDecidedByCost() {
    Story story = new Story().trial(run("dear", "m", 0), 5, 60, 8, 0).tally(400, 9000, 496);
    story.trial(run("thrifty", "m", 1800), 5, 60, 2, 0).tally(2200, 9000, 504);

    assertThat(story.ranking().getWinner()).isEqualTo("thrifty");
  }

  @Test
  void aCostWeightOrABreachLimitChangesTheWinner() {
    List<SpecificRecord> reports =
        new Story()
            .trial(run("dear", "m", 0), 5, 60, 8, 20)
            .trial(run("thrifty", "m", 1800), 5, 60, 2, 50)
            .reports();

    assertThat(
            List.of(
                StudyLimits.UNSET,
                new StudyLimits(null, null, 0.33),
                new StudyLimits(null, 4.0, 0.33)))
        .map(limits -> Recomputation.of(reports, limits).rankings().get(0).getWinner())
        .containsExactly("dear", "thrifty", "dear");
  }

  @Test
  void aConfigurationThatSkippedAMixCannotWin() {
    Story story =
        new Story()
            .trial(run("all", "mid", 0), 5, 60, 2, 50)
            .trial(run("all", "heavy", 1800), 5, 60, 2, 90);
    story.mark(3600, run("picky", "mid", 3600)).polls(3600, 4800, 2, 2).tally(3900, 1000, 0);

    assertThat(story.ranking().getWinner()).isEqualTo("all");
    assertThat(warnings(story)).containsExactly("gate-admits-all", "missing-mix", "unequal-start");
  }

  private static Story untallied(Story story, Run.Builder run, int start, int lag, int count) {
    int decision = start + 300 + lag;
    return story
        .mark(start, run)
        .polls(start, decision, 1, 1)
        .asks(decision, count)
        .polls(decision, start + 1200, count, count);
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(doubles = 1)
  void whereBreachIsUnknownTheWorstDecisionLagDecidesAndCostDoesNot(Double costWeight) {
    Story story =
        new Story().trial(run("measured", "m", 0).setCostWeight(costWeight), 110, 60, 9, 400);
    untallied(story, run("cheap", "m", 1800), 1800, 10, 2);
    untallied(story, run("cheap", "m", 3600), 3600, 90, 2);
    untallied(story, run("quick", "m", 5400), 5400, 30, 8);

    assertThat(story.ranking().getConfigs())
        .extracting(ConfigStanding::getConfig, ConfigStanding::getWorstDecisionLagSeconds)
        .containsExactly(tuple("measured", 110.0), tuple("quick", 30.0), tuple("cheap", 90.0));
    assertThat(warnings(story)).contains("breach-unknown");
  }

  @Test
  void theCostOfAnUnknownBreachDoesNotScaleTheOthers() {
    Story story =
        new Story()
            .trial(run("dear", "m", 0).setCostWeight(0.33), 5, 60, 8, 20)
            .trial(run("thrifty", "m", 1800), 5, 60, 2, 50);

    assertThat(untallied(story, run("vast", "m", 3600), 3600, 10, 900).ranking().getWinner())
        .isEqualTo("thrifty");
  }

  @Test
  void anUnknownBreachIsNotWithinAMaximum() {
    Story story = untallied(new Story(), run("a", "m", 0).setMaxBreachPercent(100.0), 0, 10, 2);

    assertThat(story.trials().get(0).getReason()).startsWith("its breach is unknown");
    assertThat(story.ranking().getWinner()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "LLLLLLLLLLLLLLH, true",
    "LLLLLL-LLLLLLLH, true",
    "LLL------------, false",
    "-----LLLLLLLLLL, false",
    "LLLL-----LLLLLL, false",
    "L-L-L-L-L-L-L-L, false"
  })
  void latencyGivesABreachOnlyIfItCoversTheRun(String buckets, boolean known) {
    Story story = idle().mark(1, run("idle", "light", 0).setSloSeconds(10.0));

    ConfigStanding standing =
        story.pattern(Signal.LATENCY, 300, 60, buckets).ranking().getConfigs().get(0);

    assertThat(standing.getBreachPercent() != null).isEqualTo(known);
    assertThat(standing.getBreachSource()).isEqualTo(known ? "latency-buckets" : null);
  }

  @ParameterizedTest
  @CsvSource({
    "0 100 200 300 400 400, true",
    "900 1000 1100 1200 1300, true",
    "100 100 100 100 100 100, false",
    "100 101 500 503, false",
    "100 200 300 400 500 20, false"
  })
  void warnsOfTalliesThatOnlyGrow(String totals, boolean warned) {
    Story story = idle();
    int time = 300;
    for (String total : totals.split(" ", -1)) {
      story.tally(time += 60, Long.parseLong(total), 0);
    }

    assertThat(warnings(story).contains("running-totals")).isEqualTo(warned);
  }

  @ParameterizedTest
  @CsvSource({
    "OTHER, , false, false",
    "OTHER, true, false, true",
    "OTHER, , true, true",
    "OTHER, false, true, false",
    "SCHEDULE, true, true, false"
  })
  void anApiCallIsThePolicysIfTheRunOrElseTheFleetSaysSo(
      Trigger trigger, Boolean ofRun, boolean ofFleet, boolean credited) {
    Story story = new Story().policy(policy -> policy.setExternalScaler(ofFleet));
    story.mark(0, run("a", "m", 0).setExternalScaler(ofRun)).polls(0, 350, 1, 1);
    story.activity(343, 3, trigger, ActivityStatus.SUCCESSFUL).polls(350, 1200, 3, 3);

    assertThat(story.trials().get(0).getDecisionLagSeconds()).isEqualTo(credited ? 43.0 : null);
    assertThat(warnings(story).contains("outside-rise")).isEqualTo(!credited);
  }

  @Test
  void aTrialSaysHowWideTheBucketOfItsOnsetIs() {
    Story story = idle().mark(1800, run("unmarked", "light", 1800).setSpike(null));
    story.polls(1800, 3000, 1, 1).load(2100, 3000, Story.HIGH);

    assertThat(story.trials()).extracting(Trial::getOnsetBucketSeconds).containsExactly(null, 60);
  }

  private static List<String> warnings(Story story) {
    return story.ranking().getWarnings().stream().map(StudyWarning::getCode).toList();
  }
}
