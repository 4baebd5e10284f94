package io.fleetwatch.producers.fleets.aws;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.simulator.fleets.AutoscaledFleet;
import io.fleetwatch.simulator.fleets.AutoscaledFleet.Fault;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import io.fleetwatch.simulator.fleets.SimulatedMetric;
import io.fleetwatch.testing.Ports;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AwsHistoryTest {
  private static final Instant NOW = Instant.parse("2026-03-02T12:00:00Z");
  private static final String CHAT = "endpoint/chat/variant/AllTraffic";
  private static final Policy TRACK = new Policy("track", "Load", 60, 3, 100);

  private final Stage stage = new Stage(NOW);

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void desiredCountsComeFromActivitiesAndCountsInServiceOnlyFromTheirEnds() {
    Instant asked = ago(ofHours(30)).plusSeconds(7);
    add(
        TRACK,
        new Change(ago(ofDays(40)), 2, ago(ofDays(40))),
        new Change(asked, 5, asked.plusSeconds(200)));

    FleetHistory history = history(CHAT, ofDays(14));

    assertThat(polls(history))
        .hasSize(14 * 1440 + 1)
        .allMatch(poll -> poll.getDesired() == (poll.getTime().isBefore(asked) ? 2 : 5));
    assertThat(polls(history))
        .filteredOn(poll -> poll.getCurrent() != null)
        .containsExactly(new CapacityPoll(asked.plusSeconds(200), 5, 5));
    assertThat(history.metrics().get(0).getPoints()).hasSize(14 * 1440);
    assertThat(history.activities().get(0).getActivities())
        .extracting(Activity::getTime)
        .containsExactly(asked);
    assertThat(history.activities().get(0).getAlarmTransitions()).hasSize(2);
    assertThat(history.caveats()).anyMatch(text -> text.contains("count in service is known only"));
  }

  @Test
  void theCountBeforeTheFirstActivityIsUnknown() {
    add(TRACK, new Change(ago(ofMinutes(20)), 3, ago(ofMinutes(19))));

    FleetHistory history = history(CHAT, ofHours(1));

    assertThat(polls(history))
        .allMatch(
            poll -> (poll.getDesired() == null) == poll.getTime().isBefore(ago(ofMinutes(20))));
    assertThat(history.caveats())
        .anyMatch(text -> text.contains("unknown for 40 of 60 minutes, before the first activity"));
  }

  @Test
  void aCountThatWasSetDirectlyIsUnknownSinceTheLastActivity() {
    add(
        TRACK,
        new Change(ago(ofHours(2)), 2, ago(ofHours(2))),
        new Change(ago(ofMinutes(20)), 3, ago(ofMinutes(19))));
    stage.answers.put(
        "DescribeEndpoint",
        call ->
            call.json(
                Map.of(
                    "ProductionVariants",
                    List.of(Map.of("VariantName", "AllTraffic", "DesiredInstanceCount", 7)))));

    FleetHistory history = history(CHAT, ofHours(1));

    assertThat(polls(history))
        .allMatch(
            poll -> (poll.getDesired() == null) == poll.getTime().isAfter(ago(ofMinutes(19))));
    assertThat(history.caveats()).anyMatch(text -> text.contains("changed without an activity"));
  }

  @Test
  void aGroupsCountRisesThoughItsLaunchesFail() {
    Alarm alarm = new Alarm("busy", "Load", "Average", 60, 1, 1, 100, true);
    stage.fleets.add(
        new AutoscaledFleet("autoScalingGroupName/g", ago(ofHours(1)), 2)
            .with(
                SimulatedMetric.average(
                    "Load", (bucket, serving) -> bucket.isBefore(ago(ofMinutes(30))) ? 50 : 200),
                new ScalingPolicy("track", alarm, List.of(), 0))
            .with(Fault.LAUNCHES_FAIL));

    assertThat(polls(history("autoScalingGroupName/g", ofHours(1))))
        .allMatch(
            poll ->
                poll.getCurrent() == null
                    && poll.getDesired() == (poll.getTime().isAfter(ago(ofMinutes(27))) ? 4 : 2));
  }

  @Test
  void whatCloudWatchNoLongerHasIsCutOffOrReadByTheMinute() {
    add(new Policy("fine", "Load", 10, 3, 100));

    FleetHistory history = history(CHAT, ofDays(30));

    assertThat(history.metrics().get(0).getPoints())
        .hasSize(15 * 1440 - 5)
        .allMatch(point -> point.getPeriodSeconds() == 60);
    assertThat(history.capacity())
        .extracting(report -> report.getPolicy().getAlarmEvaluationSeconds())
        .containsOnly(180);
    assertThat(history.caveats())
        .anyMatch(text -> text.contains("for 15 days"))
        .anyMatch(text -> text.contains("read by the minute"));
    assertThat(history(CHAT, ofHours(1)).metrics().get(0).getPoints()).hasSize(360);
  }

  @Test
  void discoveredFleetsAreReadOnceEachAndFindingNoneIsAnError() {
    add(TRACK);
    List<String> read = new ArrayList<>();
    List<AwsDiscovery> rules =
        List.of(stage.variants("ch*", Map.of()), stage.variants("*", Map.of()));

    Stage.source(List.of(), rules)
        .history(ago(ofHours(1)), NOW, history -> read.add(history.fleet().getResource()));

    assertThat(read).containsExactly(CHAT);
    stage.fleets.clear();
    assertThatThrownBy(
            () -> Stage.source(List.of(), rules).history(ago(ofHours(1)), NOW, history -> {}))
        .hasMessageContaining("finds no fleet");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DescribeEndpoint",
        "DescribeScalableTargets",
        "DescribeScalingPolicies",
        "DescribeScalingActivities",
        "DescribeAlarms",
        "DescribeAlarmHistory",
        "GetMetricData"
      })
  void aMissingPermissionIsAnErrorThatNamesItAndTheFleet(String action) {
    add(TRACK);
    stage.answers.put(action, call -> call.error(403, "AccessDenied", "No"));

    assertThatThrownBy(() -> history(CHAT, ofHours(1)))
        .isInstanceOf(PollException.class)
        .hasMessageContainingAll(CHAT + " on AWS in us-east-1", action + " is missing");
  }

  @Test
  void anEndpointThatCannotBeReachedIsAnErrorThatNamesTheFleet() {
    AwsAccess closed =
        AwsAccess.standIn(Stage.REGION, URI.create("http://127.0.0.1:" + Ports.free()));
    AwsSource source = Stage.source(List.of(stage.fleet(CHAT, closed, AwsSource.USUAL)), List.of());

    assertThatThrownBy(() -> source.history(ago(ofHours(1)), NOW, history -> {}))
        .hasMessageContainingAll(CHAT + " on AWS", "DescribeEndpoint failed");
  }

  private void add(Policy policy, Change... changes) {
    stage.fleets.add(
        new SimulatedFleet("chat", policy, Map.of("Load", bucket -> 42), List.of(changes)));
  }

  private FleetHistory history(String resource, Duration since) {
    List<FleetHistory> all = new ArrayList<>();
    Stage.source(List.of(stage.fleet(resource)), List.of()).history(ago(since), NOW, all::add);
    return all.get(0);
  }

  private static List<CapacityPoll> polls(FleetHistory history) {
    return history.capacity().stream().flatMap(report -> report.getPolls().stream()).toList();
  }

  private static Instant ago(Duration time) {
    return NOW.minus(time);
  }
}
