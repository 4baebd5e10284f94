package io.fleetwatch.producers.fleets.aws;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.simulator.fleets.AutoscaledFleet;
import io.fleetwatch.simulator.fleets.AutoscaledFleet.Fault;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.SimulatedMetric;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Load doubles a quarter of an hour before each poll, and the policy asks for 4 in place of 2. */
class ExplainedPollTest {
  private static final Instant NOW = Instant.parse("2026-03-02T12:00:00Z");
  private static final Instant ONSET = NOW.minus(ofMinutes(15));
  private static final String SERVICE = "service/gpu/vllm";
  private static final String GROUP = "autoScalingGroupName/gpu";

  private final Stage stage = new Stage(NOW);

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void aRefusalStandsOnlyWhileItsAlarmFires() {
    add(SERVICE, NOW.plus(ofMinutes(20))).with(Fault.REFUSING);

    assertThat(poll(SERVICE).getReason()).isEqualTo(AutoscalerReason.UPDATING);
    stage.pollAfter(ofMinutes(10));
    // After a restart, the row is older than anything that is read again.
    assertThat(poll(SERVICE).getReason()).isEqualTo(AutoscalerReason.UPDATING);
    stage.clock.advance(ofMinutes(20));
    assertThat(poll(SERVICE).getReason()).isNull();
  }

  @Test
  void aFailedRequestIsQuotedUpToALimit() {
    add(SERVICE, Instant.MAX).with(Fault.DEAD);
    Map<String, ?> failed =
        Map.of(
            "ActivityId",
            "a",
            "StartTime",
            NOW.getEpochSecond() - 5,
            "StatusCode",
            "Failed",
            "Description",
            "Setting desired count to 4.",
            "Cause",
            "monitor alarm busy in state ALARM triggered policy track",
            "StatusMessage",
            "ResourceLimitExceeded " + "x".repeat(2000));
    stage.answers.put(
        "DescribeScalingActivities",
        call -> call.json(Map.of("ScalingActivities", List.of(failed))));

    assertThat(poll(SERVICE).getReasonText()).contains("ResourceLimitExceeded").hasSize(500);
  }

  @ParameterizedTest
  @CsvSource({
    "(service vllm) was unable to place a task, 2, true",
    "(service vllm) was unable to place a task, 4, false",
    "(service vllm) has started 2 tasks, 2, false"
  })
  void aServicesNewestEventExplainsOnlyAShortfall(String event, int running, boolean explains) {
    Map<String, ?> service =
        Map.of(
            "serviceName",
            "vllm",
            "desiredCount",
            4,
            "runningCount",
            running,
            "events",
            List.of(Map.of("message", event)));
    stage.answers.put("DescribeServices", call -> call.json(Map.of("services", List.of(service))));

    assertThat(poll(SERVICE).getShortfallText()).isEqualTo(explains ? event : null);
  }

  @Test
  void aSuspendedLaunchProcessExplainsBothTheHoldAndTheShortfall() {
    stage.answers.put(
        "DescribeAutoScalingGroups",
        call ->
            call.xml(
                """
        <AutoScalingGroups><member><AutoScalingGroupName>gpu</AutoScalingGroupName>
        <DesiredCapacity>2</DesiredCapacity><SuspendedProcesses><member>
        <ProcessName>Launch</ProcessName></member></SuspendedProcesses></member></AutoScalingGroups>
        """));

    CapacityPoll poll = poll(GROUP);

    assertThat(poll.getReason()).isEqualTo(AutoscalerReason.SUSPENDED);
    assertThat(poll.getShortfallText()).contains("Launch process is suspended");
  }

  @ParameterizedTest
  @CsvSource({", 2", "AccessDenied, 4", "Unavailable,"})
  void onlyActivitiesTellWhichInstancesAreWarmingUp(String failure, Integer current) {
    add(GROUP, Instant.MAX).withWarmUp(ofMinutes(30));
    if (failure != null) {
      stage.answers.put("DescribeScalingActivities", call -> call.error(400, failure, "No"));
    }

    assertThat(poll(GROUP))
        .extracting(CapacityPoll::getDesired, CapacityPoll::getCurrent)
        .containsExactly(4, current);
  }

  private AutoscaledFleet add(String resource, Instant relief) {
    AutoscaledFleet fleet =
        new AutoscaledFleet(resource, ONSET, 2)
            .with(
                SimulatedMetric.average(
                    "Load", (bucket, serving) -> bucket.isBefore(relief) ? 200 : 50),
                new ScalingPolicy(
                    "track",
                    new Alarm("busy", "Load", "Average", 60, 3, 3, 100, true),
                    List.of(),
                    300));
    stage.fleets.add(fleet);
    return fleet;
  }

  /** The second poll of new pollers, which have read the activities by then. */
  private CapacityPoll poll(String resource) {
    stage.start(resource);
    stage.pollFor(Stage.STEP);
    return stage.sink.last(Topics.CAPACITY).getPolls().get(0);
  }
}
