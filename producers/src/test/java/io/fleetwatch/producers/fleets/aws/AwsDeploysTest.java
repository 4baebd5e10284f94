package io.fleetwatch.producers.fleets.aws;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.FleetSnapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AwsDeploysTest {
  private final Stage stage = new Stage(Instant.parse("2026-03-01T12:00:00Z"));
  private volatile List<String> instances = List.of("i-a", "i-b", "i-c");

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void anInstanceRefreshGetsOnAsOldInstancesGoAndNotAsNewOnesDie() {
    watch("autoScalingGroupName/g");

    for (String ids : List.of("i-b i-c", "i-c i-d", "i-c i-e", "i-e i-f", "i-e i-f i-g")) {
      instances = List.of(ids.split(" "));
      stage.pollAfter(ofMinutes(1));
    }

    assertThat(stage.sink.polls()).map(CapacityPoll::getUpdated).containsExactly(3, 1, 2, 2, 3, 3);
  }

  @Test
  void aServicesDeployIsAsFarOnAsItsOldTasksHaveGone() {
    List<?> deployments =
        List.of(
            Map.of("status", "PRIMARY", "runningCount", 0),
            Map.of("status", "ACTIVE", "runningCount", 2));
    Map<String, ?> service =
        Map.of(
            "serviceName",
            "s",
            "status",
            "ACTIVE",
            "desiredCount",
            3,
            "runningCount",
            2,
            "deployments",
            deployments);
    stage.answers.put("DescribeServices", call -> call.json(Map.of("services", List.of(service))));

    watch("service/gpu/s");

    assertThat(stage.sink.polls()).map(CapacityPoll::getUpdated).containsExactly(1);
  }

  private void watch(String resource) {
    stage.fleets.add(
        new AccountFleet() {
          @Override
          public String resource() {
            return resource;
          }

          @Override
          public FleetSnapshot at(Instant now) {
            return new FleetSnapshot(
                3, instances, 1, 8, false, false, List.of(), List.of(), List.of());
          }

          @Override
          public double metric(String name, Instant bucket, Instant now) {
            return Double.NaN;
          }
        });
    stage.start(resource);
    stage.pollers.pollDue();
  }
}
