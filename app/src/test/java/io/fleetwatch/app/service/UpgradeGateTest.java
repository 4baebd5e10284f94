package io.fleetwatch.app.service;

import static io.fleetwatch.app.service.UpgradeGate.areAllOlder;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code RollingUpgradeTest} runs the gate against the real release. */
class UpgradeGateTest {
  private static final String THREAD = "-StreamThread-1-consumer";
  private static final String RELEASE = "fleetwatch-audit-5f0c" + THREAD;

  @Test
  void waitsForAGroupOfOlderInstances() {
    assertThat(areAllOlder(List.of(RELEASE, "own-format1" + THREAD))).isTrue();
  }

  @Test
  void aUsersClientIdIsNoMark() {
    assertThat(areAllOlder(List.of("team-format9-east" + THREAD))).isTrue();
  }

  @Test
  void joinsAnEmptyGroup() {
    assertThat(areAllOlder(List.of())).isFalse();
  }

  @Test
  void joinsOnceThisVersionOrALaterOneIsThere() {
    assertThat(areAllOlder(List.of(RELEASE, UpgradeGate.marked("own") + THREAD))).isFalse();
    assertThat(areAllOlder(List.of(RELEASE, "own-format999" + THREAD))).isFalse();
  }
}
