package io.fleetwatch.app.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Child;
import org.junit.jupiter.api.Test;

class DemoTest {
  @Test
  void tellsEveryStoryAndTheStudy() {
    try (Child demo = Cli.spawn("demo", "--once")) {
      assertThat(demo.awaitExit()).as(demo.log()).isZero();

      assertThat(demo.log())
          .contains(
              "All data is simulated",
              FleetStory.FAST + ": decided in 5 s (capacity came at 66 s)",
              FleetStory.SLOW
                  + ": decided in 167 s (capacity came at 451 s). That was late: The endpoint is Updating",
              "critical: " + FleetStory.STARVED + " has 1 of 4 in service",
              FleetStory.STUCK + ": no decision",
              "critical: " + FleetStory.STUCK,
              "warning: Replica "
                  + DriftStory.DRIFTING
                  + " of support computes something else than the other 2",
              "support-1    0.000, agrees",
              "Winner: tokens")
          .containsPattern("critical: .*" + LeakStory.LEAKING)
          .containsPattern(LeakStory.HEALTHY + " +0 of ")
          .doesNotContainPattern("(alert|violation) .*" + LeakStory.HEALTHY);
    }
  }
}
