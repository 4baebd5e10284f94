package io.fleetwatch.producers.fleets.aws;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.AutoscaledFleet;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.SimulatedMetric;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** AWS limits calls for a whole account, whose other tools need their share. */
class AccountLimitsTest {
  private static final Instant T0 = Instant.parse("2026-03-02T12:00:00Z");

  private final Stage stage = new Stage(T0);

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void fleetsShareTheCallsThatTakeSeveralNames() {
    add("service/gpu/s", 25);
    add("service/cpu/c", 2);
    add("autoScalingGroupName/g", 5);
    stage.start(stage.fleets.stream().map(AccountFleet::resource).toArray(String[]::new));
    stage.pollers.pollDue();
    Map<String, Integer> before = calls();

    stage.pollAfter(ofMinutes(1));

    assertThat(calls())
        .allSatisfy(
            (action, count) ->
                assertThat(count - before.get(action))
                    .as(action)
                    .isEqualTo(
                        switch (action) {
                          case "DescribeServices" -> 3 + 1;
                          case "DescribeAutoScalingGroups" -> 2;
                          case "DescribeAlarmHistory" -> 0;
                          default -> 1;
                        }));
    assertThat(stage.sink.polls()).hasSize(2 * 32).allMatch(poll -> poll.getCurrent() == 2);
  }

  @Test
  void aServiceThatIsForbiddenOrGoneCostsOnlyItself() {
    add("service/gpu/s", 4);
    stage.answers.put(
        "DescribeServices",
        call ->
            call.texts("services").contains("s2")
                ? call.error(400, "AccessDeniedException", "No")
                : stage.simulated.apply(call));
    stage.start(
        "service/gpu/s0", "service/gpu/s1", "service/gpu/s2", "service/gpu/s3", "service/gpu/gone");

    stage.pollers.pollDue();

    assertThat(stage.sink.all(Topics.CAPACITY))
        .extracting(report -> report.getFleet().getResource())
        .containsExactlyInAnyOrder("service/gpu/s0", "service/gpu/s1", "service/gpu/s3");
    assertThat(stage.sink.failedPolls())
        .extracting(report -> report.getFleet().getResource())
        .containsExactlyInAnyOrder("service/gpu/s2", "service/gpu/gone");
    assertThat(stage.failures("capacity", "denied")).isEqualTo(1);
    assertThat(stage.failures("capacity", "other")).isEqualTo(1);
  }

  /** A slow machine can only make the calls later, so this holds at any speed. */
  @Test
  void callsThatTakeOneNameAreStaggered() {
    add("service/gpu/s", 6);
    List<AwsFleetSettings> all = stage.fleets.stream().map(f -> stage.fleet(f.resource())).toList();
    stage.start(new AwsSource(all, List.of(), AwsSource.USUAL_CALLS_PER_SECOND));
    stage.pollers.pollDue();
    List<Long> arrivals = new CopyOnWriteArrayList<>();
    stage.answers.put(
        "DescribeScalingPolicies",
        call -> {
          arrivals.add(System.nanoTime());
          return stage.simulated.apply(call);
        });
    long start = System.nanoTime();

    stage.pollAfter(ofMinutes(1));

    assertThat(arrivals).hasSize(6);
    assertThat(Duration.ofNanos(Collections.max(arrivals) - start))
        .isGreaterThan(Duration.ofMillis(990));
  }

  private Map<String, Integer> calls() {
    return Stream.of(
            "DescribeServices",
            "DescribeAutoScalingGroups",
            "DescribeScalableTargets",
            "DescribeAlarms",
            "DescribeAlarmHistory",
            "GetMetricData")
        .collect(Collectors.toMap(action -> action, action -> stage.calls(action).size()));
  }

  private void add(String prefix, int count) {
    for (int i = 0; i < count; i++) {
      Alarm alarm = new Alarm(prefix + i, "Load", "Average", 60, 3, 3, 100, true);
      stage.fleets.add(
          new AutoscaledFleet(prefix + i, T0, 2)
              .with(
                  SimulatedMetric.average("Load", (bucket, serving) -> 1),
                  new ScalingPolicy("track", alarm, List.of(), 300)));
    }
  }
}
