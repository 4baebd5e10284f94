package io.fleetwatch.producers;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Programs;
import org.junit.jupiter.api.Test;

/** Brings the Python package in {@code producers/vllm} into the Maven build. */
class VllmPackageTest {
  @Test
  void passesRuffMypyAndItsQuickTests() {
    Programs.requireTool("python/bin/pytest");

    try (Child checks = Child.of("bash", "../.ci/python")) {
      assertThat(checks.awaitExit()).as(checks.log()).isZero();
    }
  }
}
