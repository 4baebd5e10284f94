package io.fleetwatch.streams.lag;

import static io.fleetwatch.streams.lag.Story.HIGH;
import static io.fleetwatch.streams.lag.Story.LOW;
import static io.fleetwatch.streams.lag.Story.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.OnsetSource;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityAlertsTest {
  private static List<Tuple> incidents(Story story, int until) {
    return story.played(until).incidents().stream()
        .map(i -> tuple(i.worst().getKind(), i.worst().getSeverity(), i.startedAt()))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"20, CRITICAL", "5, WARNING"})
  void capacityThatDoesNotArrivePagesOnlyUnderOverload(double load, Severity severity) {
    Story story = new Story().load(0, 1500, load).polls(0, 20, 2, 2);
    story.polls(20, 1500, 4, 2, poll -> poll.setShortfallText("Unschedulable"));

    assertThat(incidents(story, 1500))
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, severity, at(920)));
    assertThat(story.played(1500).alerts().get(0).getDescription()).contains("Unschedulable");
  }

  @Test
  void aLoadThatCountsPendingReplicasStillShowsTheOverload() {
    Story story =
        new Story().policy(p -> p.setLoadCountsDesired(true)).load(0, 1500, 9).polls(0, 1500, 4, 2);

    assertThat(incidents(story, 1500))
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, Severity.CRITICAL, at(900)));
  }

  @Test
  void slowProgressIsNoFaultButACrashLoopIs() {
    Story slow = new Story().polls(0, 800, 4, 1).polls(800, 1600, 4, 2).polls(1600, 2400, 4, 3);
    Story looping = new Story();
    for (int t = 0; t < 2400; t += 200) {
      looping.polls(t, t + 100, 4, 3).polls(t + 100, t + 200, 4, 2);
    }

    assertThat(incidents(slow, 2400)).isEmpty();
    assertThat(incidents(looping, 2400))
        .as("from its first return")
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, Severity.WARNING, at(1100)));
  }

  @Test
  void aLongRollingDeployIsProgressUntilItSticks() {
    Story story = new Story().load(0, 4000, 11);
    for (int wave = 1; wave <= 6; wave++) {
      int updated = wave;
      story.polls(
          wave * 400, wave == 6 ? 4000 : wave * 400 + 400, 8, 7, poll -> poll.setUpdated(updated));
    }

    assertThat(incidents(story, 4000))
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, Severity.CRITICAL, at(3300)));
  }

  @Test
  void aFleetThatLosesEveryReplicaPagesOnce() {
    Story story = new Story().load(0, 120, LOW).polls(0, 120, 4, 4).polls(120, 2400, 4, 0);

    assertThat(incidents(story, 2400))
        .containsExactly(tuple(AlertKind.NO_CAPACITY, Severity.CRITICAL, at(240)));
  }

  @Test
  void anAlertThatEndsWithoutARecoveryClaimsNone() {
    Story story = new Story().polls(0, 1000, 4, 2).polls(1000, 2000, 4, 0);
    story.polls(2000, 3000, 4, null);

    assertThat(story.played(3000).alerts())
        .filteredOn(alert -> alert.getEnding() != null)
        .extracting(Alert::getKind, alert -> alert.getEnding().split(":", -1)[0])
        .containsExactly(
            tuple(AlertKind.CAPACITY_NOT_ARRIVING, "Superseded"),
            tuple(AlertKind.NO_CAPACITY, "Closed unverified"));
  }

  @Test
  void aWakeFromZeroIsMeasuredAndPagesNobody() {
    Story story = new Story().pattern(Signal.DEMAND, 300, 15, "H".repeat(40));
    story.polls(0, 330, 0, 0).polls(330, 800, 1, 0).polls(800, 1200, 1, 1);

    assertThat(incidents(story, 1200)).isEmpty();
    assertThat(story.episodes())
        .extracting(
            Episode::getOnsetSource,
            Episode::getDecisionLagSeconds,
            Episode::getAvailabilityLagSeconds)
        .containsExactly(tuple(OnsetSource.DEMAND, 30.0, 500.0));
  }

  @Test
  void demandThatWakesNothingPagesUnlessItIsUnderTheWakeThreshold() {
    Story stuck = new Story().pattern(Signal.DEMAND, 300, 15, "H".repeat(40)).polls(0, 900, 0, 0);
    Story idle =
        new Story()
            .policy(p -> p.setWakeThreshold(HIGH))
            .pattern(Signal.DEMAND, 300, 15, "H".repeat(40))
            .polls(0, 900, 0, 0);

    assertThat(incidents(stuck, 900))
        .containsExactly(tuple(AlertKind.NO_CAPACITY, Severity.CRITICAL, at(420)));
    assertThat(incidents(idle, 900)).isEmpty();
  }

  @Test
  void anAutoscalerWithoutItsMetricPagesUnlessOtherMetricsShowCalm() {
    Consumer<CapacityPoll> blind = poll -> poll.setReason(AutoscalerReason.METRIC_UNAVAILABLE);
    Story unknown = new Story().load(0, 120, LOW).polls(0, 120, 4, 4).polls(120, 900, 4, 4, blind);
    Story calm = new Story().load(0, 900, LOW).polls(0, 120, 4, 4).polls(120, 900, 4, 4, blind);

    assertThat(incidents(unknown, 900))
        .containsExactly(tuple(AlertKind.SCALING_BLOCKED, Severity.CRITICAL, at(420)));
    assertThat(incidents(calm, 900))
        .containsExactly(tuple(AlertKind.SCALING_BLOCKED, Severity.WARNING, at(420)));
  }

  @Test
  void oneIncidentIsOnePageWithTheAutoscalersReasonAndThePlatformsAdvice() {
    Story story =
        new Story()
            .policy(p -> p.setPlatform(Platform.KUBERNETES))
            .load(120, 1500, HIGH)
            .polls(0, 120, 4, 4);
    story.polls(
        120,
        1500,
        4,
        4,
        poll -> {
          poll.setReason(AutoscalerReason.METRIC_UNAVAILABLE);
          poll.setReasonText("FailedGetExternalMetric");
        });

    assertThat(story.played(1500).incidents())
        .filteredOn(Incident::paged)
        .singleElement()
        .extracting(Incident::worst)
        .satisfies(
            alert -> {
              assertThat(alert.getEvidence()).containsEntry("reason", "metric_unavailable");
              assertThat(alert.getDescription()).contains("FailedGetExternalMetric");
              assertThat(alert.getAction()).contains("kubectl");
            });
  }

  @Test
  void aCalmLatencyDoesNotExcuseAnAutoscalerWithoutItsMetric() {
    Story story = new Story().policy(p -> p.setSloSeconds(HIGH)).load(0, 120, LOW);
    story.pattern(Signal.LATENCY, 0, 15, "L".repeat(60)).polls(0, 120, 4, 4);
    story.polls(120, 900, 4, 4, poll -> poll.setReason(AutoscalerReason.METRIC_UNAVAILABLE));

    assertThat(incidents(story, 900))
        .containsExactly(tuple(AlertKind.SCALING_BLOCKED, Severity.CRITICAL, at(420)));
  }

  @Test
  void aLoadThatStopsPagesOnlyIfRequestsAreStillServed() {
    Story serving = new Story().pattern(Signal.LOAD, 0, 15, "LLLL").polls(0, 1500, 4, 4);
    serving.pattern(Signal.LATENCY, 0, 15, "L".repeat(100));
    Story wasBusy =
        new Story()
            .polled()
            .load(0, 120, 9)
            .buckets(Signal.DEMAND, 0, 1400, 0, 60)
            .polls(0, 1500, 4, 4);
    Story faded =
        new Story()
            .polled()
            .load(0, 120, 0.1)
            .buckets(Signal.DEMAND, 0, 1400, 0, 60)
            .polls(0, 1500, 4, 4);

    assertThat(incidents(serving, 1500))
        .containsExactly(tuple(AlertKind.SCALING_BLOCKED, Severity.CRITICAL, at(720)));
    assertThat(wasBusy.played(1500).incidents()).hasSize(1).noneMatch(Incident::paged);
    assertThat(incidents(faded, 1500)).isEmpty();
  }

  @Test
  void pendingPodsAreOneIncidentThoughTheRequestComesAndGoes() {
    Story story = new Story().load(0, 4000, HIGH).polls(0, 20, 2, 2);
    story.polls(20, 1200, 3, 2).polls(1200, 1260, 2, 2).polls(1260, 4000, 3, 2);

    assertThat(incidents(story, 4000))
        .filteredOn(incident -> incident.toList().contains(AlertKind.CAPACITY_NOT_ARRIVING))
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, Severity.CRITICAL, at(920)));
  }

  @Test
  void podsThatFollowTheDesiredCountAPollLaterAreNoDeploy() {
    Story story = new Story().polls(0, 20, 2, 2, poll -> poll.setUpdated(2));
    story.polls(20, 600, 3, 2, poll -> poll.setUpdated(3));
    story.polls(600, 620, 4, 2, poll -> poll.setUpdated(3));
    story.polls(620, 700, 4, 2, poll -> poll.setUpdated(4));
    story.polls(700, 720, 3, 2, poll -> poll.setUpdated(4));
    story.polls(720, 1000, 3, 2, poll -> poll.setUpdated(3));

    assertThat(incidents(story, 1000))
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, Severity.WARNING, at(920)));
  }

  @Test
  void aScaleInFromTheMaximumIsNoFailureToDecide() {
    Story story =
        new Story().policy(p -> p.setMaxCapacity(8)).load(60, 600, HIGH).load(600, 1200, LOW);
    story.polls(0, 700, 8, 8).polls(700, 1200, 4, 4);

    assertThat(story.played(1200).incidents())
        .extracting(incident -> incident.worst().getKind())
        .containsExactly(AlertKind.FLEET_AT_MAXIMUM);
  }

  @Test
  void aBreachThatTheLastReplicasEndIsNoPageAtTheMaximum() {
    Story story = new Story().policy(p -> p.setMaxCapacity(8)).policy(p -> p.setSloSeconds(10.0));
    story.load(0, 1500, HIGH).pattern(Signal.LATENCY, 0, 60, "H".repeat(9) + "L".repeat(15));
    story.polls(0, 500, 8, 6).polls(500, 1500, 8, 8);

    assertThat(story.played(1500).incidents()).isNotEmpty().noneMatch(Incident::paged);
  }

  @Test
  void aDeployGetsOnAfterAScaleOutThatAddedOldReplicas() {
    Story story = new Story().polls(0, 100, 8, 7, poll -> poll.setUpdated(1));
    story.polls(100, 600, 12, 11, poll -> poll.setUpdated(1));
    story.polls(600, 1200, 12, 11, poll -> poll.setUpdated(2));
    story.polls(1200, 1800, 12, 11, poll -> poll.setUpdated(3));

    assertThat(incidents(story, 1800)).isEmpty();
  }

  @Test
  void aScaleInIsNoProgressWhileAQuotaRefusesEveryPod() {
    Story story = new Story().polls(0, 20, 7, 7, poll -> poll.setUpdated(7));
    story.polls(20, 600, 16, 7, poll -> poll.setUpdated(7));
    story.polls(600, 1000, 15, 7, poll -> poll.setUpdated(7));

    assertThat(incidents(story, 1000))
        .containsExactly(tuple(AlertKind.CAPACITY_NOT_ARRIVING, Severity.WARNING, at(920)));
  }

  @Test
  void nothingPagesInsideARun() {
    Story story =
        new Story().mark(0, Story.run("a", "m", 0)).polls(0, 120, 4, 4).polls(120, 600, 4, 0);

    assertThat(story.played(600).incidents()).isNotEmpty().noneMatch(Incident::paged);
  }
}
