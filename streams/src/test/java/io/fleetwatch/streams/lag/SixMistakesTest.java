package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.FamilyStanding;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.study.StudyLimits;
import org.junit.jupiter.api.Test;

/** Each of these once crowned the wrong policy. */
class SixMistakesTest {
  private static Story fastAndSlow() {
    return new Story()
        .trial(run("fast", "mid", 0), 5, 200, 3, 41)
        .trial(run("slow", "mid", 1800), 167, 284, 2, 630);
  }

  @Test
  void lagIsReadFromTheDesiredCountNotTheCurrentOne() {
    assertThat(fastAndSlow().trials())
        .extracting(Trial::getDecisionLagSeconds, Trial::getAvailabilityLagSeconds)
        .containsExactly(tuple(5.0, 205.0), tuple(167.0, 451.0));
  }

  @Test
  void theGateAppliesToTheDecision() {
    assertThat(fastAndSlow().trials()).extracting(Trial::getFeasible).containsExactly(true, false);
  }

  @Test
  void aGateThatRejectsEveryTrialSaysSoAndCrownsNobody() {
    Ranking ranking =
        Recomputation.of(fastAndSlow().reports(), new StudyLimits(1.0, null, null))
            .rankings()
            .get(0);

    assertThat(ranking.getWinner()).isNull();
    assertThat(ranking.getWarnings())
        .extracting(StudyWarning::getCode)
        .contains("gate-admits-none");
  }

  @Test
  void refusingToScaleRanksBelowEveryFeasibleConfiguration() {
    Story story =
        new Story()
            .trial(run("idle", "heavy", 0), 0, 0, 1, 356)
            .trial(run("gpu", "heavy", 1800), 110, 280, 2, 410);

    assertThat(story.ranking().getConfigs())
        .extracting(ConfigStanding::getConfig)
        .containsExactly("gpu", "idle");
  }

  @Test
  void aFamilyIsJudgedOnItsWorstMix() {
    Story story =
        new Story()
            .trial(run("gpu", "mid", 0), 95, 280, 2, 15)
            .trial(run("gpu", "heavy", 1800), 110, 280, 2, 410)
            .trial(run("tokens", "mid", 3600), 5, 60, 3, 41)
            .trial(run("tokens", "heavy", 5400), 7, 280, 4, 83);

    assertThat(story.ranking().getFamilies())
        .extracting(
            FamilyStanding::getFamily,
            FamilyStanding::getWorstMix,
            FamilyStanding::getBreachPercent)
        .containsExactly(tuple("tokens", "heavy", 8.3), tuple("gpu", "heavy", 41.0));
  }

  @Test
  void activitiesOutsideTheRunAreNotItsOwn() {
    Story story = new Story().trial(run("idle", "heavy", 0), 0, 0, 1, 356).asks(1210, 5);
    for (int old = 1; old <= 49; old++) {
      story.asks(-3600 * old, 50 - old);
    }

    assertThat(story.trials())
        .extracting(Trial::getOutcome, Trial::getDecisionLagSeconds, Trial::getPreScaledSeconds)
        .containsExactly(tuple(Outcome.NO_DECISION, null, null));
  }

  @Test
  void scalingBeforeTheSpikeIsNoReaction() {
    Story story = new Story().mark(0, run("early", "heavy", 0)).tally(300, 1000, 0);
    story.polls(0, 70, 1, 1).asks(63, 2).polls(70, 350, 2, 1).polls(350, 1200, 2, 2);

    assertThat(story.trials())
        .extracting(Trial::getOutcome, Trial::getPreScaledSeconds, Trial::getFeasible)
        .containsExactly(tuple(Outcome.NO_DECISION, 237.0, false));
  }

  @Test
  void aLagFromPollsMinutesApartStatesItsUncertainty() {
    Story story =
        new Story().mark(0, run("gappy", "heavy", 0)).polls(0, 350, 1, 1).polls(510, 1200, 2, 1);

    assertThat(story.trials())
        .extracting(Trial::getDecisionLagSeconds, Trial::getUncertaintySeconds)
        .containsExactly(tuple(210.0, 170.0));
    assertThat(story.ranking().getWarnings())
        .extracting(StudyWarning::getCode)
        .contains("gate-undetermined", "poll-only");
  }
}
