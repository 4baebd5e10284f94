package io.fleetwatch.producers.fleets;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeployProgressTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "no deploy, 6, 6, 6, 6",
    "every new replica exists and one old one still runs, 6, 7, 6, 5",
    "a quota refuses new replicas, 15, 7, 7, 7",
    "the total is unknown, 6, , 2, 2"
  })
  void oldReplicasThatStillRunAreTakenOff(
      String name, int desired, Integer existing, int onNewest, int expected) {
    assertThat(DeployProgress.updated(desired, existing, onNewest)).isEqualTo(expected);
  }
}
