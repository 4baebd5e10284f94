package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.LOW;
import static io.fleetwatch.streams.lag.Story.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.streams.lag.alerts.FleetAlertSettings;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FleetAlertsTest {
  private static List<Alert> live(Story story, int until) {
    return story.played(until).alerts();
  }

  /** A revision that reads many facts is put off a little, so times are to the minute. */
  private static Instant minute(Alert alert) {
    return alert.getUpdatedAt().truncatedTo(ChronoUnit.MINUTES);
  }

  private static Story threeBySixty() {
    return new Story().polled().policy(p -> p.setAlarmEvaluationSeconds(180));
  }

  @Test
  void aSlowPolicyPagesSaysWhenItHasDecidedAndResolvesAfterTheHold() {
    Story story = new Story().polled().load(60, 600, HIGH).load(600, 1200, LOW);
    story.polls(0, 400, 1, 1).asks(395, 2).polls(400, 700, 2, 1).polls(700, 1200, 2, 2);

    try (LagDriver lag = new LagDriver(0)) {
      lag.play(story, 0, 1200);

      assertThat(lag.all(Topics.ALERTS))
          .allMatch(alert -> alert.getKind() == AlertKind.DECISION_LAG_OVER_LIMIT)
          .allMatch(alert -> alert.getLabels().equals(Map.of("resource", "chat")))
          .allMatch(alert -> alert.getSeverity() == Severity.CRITICAL)
          .extracting(Alert::getState, Alert::getSummary, FleetAlertsTest::minute)
          .containsExactly(
              tuple(AlertState.FIRING, "chat has not scaled out within 120 s", at(240)),
              tuple(
                  AlertState.FIRING,
                  "chat took 335 s to scale out, over the limit of 120 s",
                  at(360)),
              tuple(
                  AlertState.RESOLVED,
                  "chat took 335 s to scale out, over the limit of 120 s",
                  at(960)));
    }
  }

  @Test
  void aHealthyPolicyOnThreeMinutesRaisesNothingHoweverLateItsMetrics() {
    Story story =
        threeBySixty()
            .polls(0, 1120, 1, 1)
            .asks(1115, 2)
            .polls(1120, 1400, 2, 1)
            .polls(1400, 1800, 2, 2);
    story.buckets(Signal.LOAD, 60, 180, HIGH, 300).buckets(Signal.LOAD, 180, 900, LOW, 300);
    story.buckets(Signal.LOAD, 900, 1440, HIGH, 300).buckets(Signal.LOAD, 1440, 1800, LOW, 300);

    assertThat(live(story, 1800)).isEmpty();
  }

  @Test
  void latencyOverTheSloAlertsWhileThePolicysOwnMetricStaysLow() {
    Story story = threeBySixty().policy(p -> p.setSloSeconds(2.0)).polls(0, 600, 1, 1);
    story.load(0, 600, LOW).buckets(Signal.LATENCY, 60, 600, 9, 120);

    assertThat(live(story, 600))
        .extracting(Alert::getDescription)
        .containsExactly(
            "Latency went over the SLO at 2026-03-10T09:01:00Z, and 420 s later the policy had not asked for more than 1.");
  }

  @Test
  void aFeedThatStopsAccusesNobody() {
    Story story = new Story().polled().polls(0, 900, 1, 1).load(60, 120, HIGH);

    assertThat(live(story, 900)).isEmpty();
    assertThat(story.episodes()).extracting(Episode::getOutcome).containsExactly(Outcome.NO_DATA);
  }

  @Test
  void anAlertThatEndsForWantOfMetricsDoesNotClaimARecovery() {
    Story story = new Story().load(0, 600, HIGH).polls(0, 3000, 2, 2);

    assertThat(story.played(3000).alerts())
        .last()
        .satisfies(
            alert -> {
              assertThat(alert.getState()).isEqualTo(AlertState.RESOLVED);
              assertThat(alert.getEnding()).startsWith("Closed unverified");
            });
  }

  @Test
  void aRiseThatSubsidesLeavesTheLastVerdictStanding() {
    Story story =
        new Story().load(0, 240, HIGH).load(240, 900, 1).load(900, 960, HIGH).load(960, 1500, 1);
    story.polls(0, 200, 2, 2).polls(200, 1600, 3, 3);

    assertThat(story.played(1600).statuses())
        .singleElement()
        .satisfies(
            status -> {
              assertThat(status.getLastEpisode().getOutcome()).isEqualTo(Outcome.SUBSIDED);
              assertThat(status.getLastVerdict().getDecisionLagSeconds()).isEqualTo(200);
            });
  }

  @Test
  void metricsThatTrailByAQuarterOfAnHourStillPage() {
    Story story =
        new Story().polled().polls(0, 1500, 1, 1).buckets(Signal.LOAD, 60, 1500, HIGH, 840);

    assertThat(story.played(1500).incidents())
        .extracting(Incident::startedAt)
        .containsExactly(at(960));
  }

  @Test
  void aBlockedFleetWarnsThenPagesAndResolvesAfterASuccess() {
    Story story =
        new Story()
            .polled()
            .load(60, 600, HIGH)
            .polls(0, 400, 1, 1)
            .asks(395, 4)
            .polls(400, 1100, 4, 1);
    story
        .activity(91, 4, Trigger.POLICY, ActivityStatus.FAILED)
        .activity(201, 4, Trigger.POLICY, ActivityStatus.FAILED);

    assertThat(live(story, 1100))
        .filteredOn(alert -> alert.getKind() == AlertKind.SCALING_BLOCKED)
        .allMatch(alert -> alert.getEvidence().get("refusal").equals("ResourceLimitExceeded"))
        .extracting(Alert::getState, Alert::getSeverity, FleetAlertsTest::minute)
        .containsExactly(
            tuple(AlertState.FIRING, Severity.WARNING, at(180)),
            tuple(AlertState.FIRING, Severity.CRITICAL, at(180)),
            tuple(AlertState.RESOLVED, Severity.CRITICAL, at(960)));
  }

  @Test
  void aFleetAtItsMaximumWarnsOnceThoughLoadComesAndGoes() {
    Story story = new Story().polled().policy(p -> p.setMaxCapacity(4)).polls(0, 3600, 4, 4);
    for (int start = 60; start < 2000; start += 660) {
      story.load(start, start + 300, HIGH).load(start + 300, start + 660, LOW);
    }

    assertThat(story.load(2040, 3600, LOW).played(3600).incidents())
        .extracting(i -> i.worst().getKind(), Incident::paged, i -> i.endedAt() != null)
        .containsExactly(tuple(AlertKind.FLEET_AT_MAXIMUM, false, true));
  }

  @Test
  void aFleetAtItsMaximumPagesOnceTheSloIsBreached() {
    Story story = atMaximum(0).policy(p -> p.setSloSeconds(2.0)).polls(0, 1200, 4, 4);
    story.buckets(Signal.LATENCY, 0, 600, 1, 120).buckets(Signal.LATENCY, 600, 1200, 9, 120);

    assertThat(live(story, 1200))
        .extracting(Alert::getKind, Alert::getSeverity, FleetAlertsTest::minute)
        .containsExactly(
            tuple(AlertKind.FLEET_AT_MAXIMUM, Severity.WARNING, at(240)),
            tuple(AlertKind.FLEET_AT_MAXIMUM, Severity.CRITICAL, at(840)));
  }

  /** Under load from 60 s on, at a maximum of 4 that is still the one polled at {@code until}. */
  private static Story atMaximum(int until) {
    return new Story()
        .polled()
        .policy(p -> p.setMaxCapacity(4))
        .load(60, 1200, HIGH)
        .polls(0, until, 4, 4);
  }

  @Test
  void aPolicyThatIgnoresARaisedMaximumPages() {
    Story story = atMaximum(600).policy(p -> p.setMaxCapacity(8)).polls(600, 1400, 4, 4);

    assertThat(live(story, 1400))
        .extracting(Alert::getKind, Alert::getState, Alert::getSeverity, FleetAlertsTest::minute)
        .containsExactly(
            tuple(AlertKind.FLEET_AT_MAXIMUM, AlertState.FIRING, Severity.WARNING, at(240)),
            tuple(AlertKind.DECISION_LAG_OVER_LIMIT, AlertState.FIRING, Severity.CRITICAL, at(780)),
            tuple(AlertKind.FLEET_AT_MAXIMUM, AlertState.RESOLVED, Severity.WARNING, at(1260)));
  }

  @ParameterizedTest
  @ValueSource(ints = {550, 600, 630})
  void aPolicyThatUsesARaisedMaximumIsNotLateWheneverThatIsPolled(int decision) {
    Story story = atMaximum(Math.min(decision, 600)).asks(decision, 6).polls(decision, 600, 6, 4);
    story.policy(p -> p.setMaxCapacity(8)).polls(600, decision, 4, 4);
    story.polls(Math.max(decision, 600), 1300, 6, 4);

    assertThat(live(story, 1300))
        .extracting(Alert::getKind, Alert::getState, FleetAlertsTest::minute)
        .containsExactly(
            tuple(AlertKind.FLEET_AT_MAXIMUM, AlertState.FIRING, at(240)),
            tuple(
                AlertKind.FLEET_AT_MAXIMUM, AlertState.RESOLVED, at(decision < 600 ? 1140 : 1200)));
  }

  @Test
  void aCountAboveTheMaximumIsNotQuotedAsTheMaximum() {
    Story story = atMaximum(0).polls(0, 300, 6, 6);

    assertThat(live(story, 300))
        .extracting(Alert::getSummary)
        .containsExactly("chat is under load at its maximum of 4");
  }

  @Test
  void aBlipBetweenTheRarestReadsOfMetricsPagesNobody() {
    Story story = new Story().polled().polls(0, 600, 1, 1);
    story.buckets(Signal.LOAD, 60, 120, HIGH, 180).buckets(Signal.LOAD, 120, 180, LOW, 430);

    assertThat(live(story, 600)).isEmpty();
  }

  @Test
  void aShortQuietAfterStillAllowsForTheRarestReadsOfMetrics() {
    LagSettings usual = LagSettings.DEFAULTS;
    Duration minute = Duration.ofMinutes(1);
    LagSettings impatient =
        new LagSettings(
            usual.windows(),
            usual.lateness(),
            usual.retention(),
            usual.studyRetention(),
            usual.settleAfter(),
            new FleetAlertSettings(
                minute, minute, minute, Duration.ofDays(1), minute, minute, minute));
    try (LagDriver lag = new LagDriver(0, impatient)) {
      lag.play(new Story().polled().polls(0, 430, 1, 1).load(0, 60, LOW), 0, 430);

      assertThat(lag.all(Topics.ALERTS)).isEmpty();
    }
  }

  @Test
  void aNewSignalIsAwaitedFromWhenItIsPromised() {
    Story story = new Story().polled().polls(0, 2000, 1, 1);
    story.told().stream()
        .filter(told -> told.at() < 1000)
        .forEach(told -> ((CapacityReport) told.report()).setReportsMetrics(false));

    assertThat(live(story, 2000)).extracting(Alert::getStartedAt).containsExactly(at(1910));
  }

  @Test
  void aRetiredFleetHasNoAlertsUntilItIsPolledAgain() {
    Story story = new Story().polled().load(60, 900, HIGH).polls(0, 300, 1, 1);
    story.bareMark(295).polls(600, 610, 1, 1);

    assertThat(live(story, 610))
        .allMatch(alert -> alert.getKind() == AlertKind.DECISION_LAG_OVER_LIMIT)
        .extracting(Alert::getState, Alert::getUpdatedAt)
        .containsExactly(
            tuple(AlertState.FIRING, at(240)),
            tuple(AlertState.RESOLVED, at(295)),
            tuple(AlertState.FIRING, at(600)));
    assertThat(story.played(300).statuses()).singleElement().matches(FleetStatus::getRetired);
    assertThat(story.played(610).statuses()).noneMatch(FleetStatus::getRetired);
  }

  @Test
  void aMarkFromASourceThatNeverPromisedPollsRetiresNothing() {
    Story story =
        new Story().buckets(Signal.LOAD, 60, 600, HIGH, 60).polls(0, 300, 1, 1).bareMark(295);

    assertThat(live(story, 300)).extracting(Alert::getState).containsExactly(AlertState.FIRING);
  }

  @Test
  void anEpisodeThatDragsOnStillShowsItsDecisionPromptly() {
    Story story =
        new Story()
            .polled()
            .load(60, 7500, HIGH)
            .polls(0, 7200, 1, 1)
            .asks(7195, 2)
            .polls(7200, 7300, 2, 1)
            .polls(7300, 7400, 2, 2);

    assertThat(live(story, 7400))
        .extracting(alert -> alert.getEvidence().get("outcome"), FleetAlertsTest::minute)
        .containsExactly(tuple("no-decision", at(240)), tuple("decided", at(7140)));
  }

  @Test
  void historyThatIsLongOverAlertsNobody() {
    try (LagDriver lag = new LagDriver(86_400)) {
      lag.send(new Story().polled().polls(0, 900, 1, 1).load(60, 900, HIGH).reports());
      lag.advance(Duration.ofMinutes(20));

      assertThat(lag.latest(Topics.EPISODES))
          .extracting(Episode::getOverLimit)
          .containsExactly(true);
      assertThat(lag.all(Topics.ALERTS)).isEmpty();
    }
  }

  @Test
  void aSourceIsQuietUntilItsPollerLetsTheFleetGo() {
    Story story = new Story().polled().polls(0, 60, 1, 1);
    try (LagDriver lag = new LagDriver(0)) {
      lag.play(story, 0, 60);
      lag.advanceTo(340);
      lag.advanceTo(360);
      lag.send(CapacityReport.newBuilder().setFleet(story.fleet).build());

      assertThat(lag.all(Topics.ALERTS))
          .extracting(Alert::getKind, Alert::getState, Alert::getStartedAt)
          .containsExactly(
              tuple(AlertKind.SOURCE_QUIET, AlertState.FIRING, at(360)),
              tuple(AlertKind.SOURCE_QUIET, AlertState.RESOLVED, at(360)));
    }
  }

  @Test
  void metricsThatStopWhilePollsGoOnAreAQuietSource() {
    Story story = new Story().polled().polls(0, 1100, 1, 1).load(0, 60, LOW);

    assertThat(live(story, 1100))
        .extracting(alert -> alert.getEvidence().get("source"))
        .containsExactly("metrics");
  }

  @Test
  void everyOneOfManyFleetsIsCheckedForSilence() {
    try (LagDriver lag = new LagDriver(0)) {
      for (int i = 0; i < 600; i++) {
        lag.play(new Story("live", "fleet-" + i).polled().polls(0, 10, 1, 1), 0, 10);
      }
      lag.advanceTo(310);
      lag.advanceTo(320);

      assertThat(lag.all(Topics.ALERTS)).hasSize(600);
    }
  }

  @Test
  void workingOffABacklogIsNotSilence() {
    try (LagDriver lag = new LagDriver(3600)) {
      for (Story.Told told : new Story().polled().polls(0, 600, 1, 1).told()) {
        lag.send(told.report(), at(told.at()));
        lag.advance(Duration.ofSeconds(20));
      }

      assertThat(lag.all(Topics.ALERTS)).isEmpty();
    }
  }
}
