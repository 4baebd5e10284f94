package io.fleetwatch.streams.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.streams.policies.ModelledHpa.Behavior;
import io.fleetwatch.streams.policies.ModelledHpa.Rate;
import io.fleetwatch.streams.policies.ModelledHpa.Rules;
import io.fleetwatch.streams.policies.ModelledHpa.Select;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The target is 10, and syncs are at 7 s, 22 s and so on. */
class ModelledHpaTest {
  private static final Behavior USUAL = new Behavior(Rules.UP, Rules.DOWN);
  private static final Behavior NO_WINDOWS =
      new Behavior(Rules.UP, rules(0, Select.MAX, rate(true, 100, 15)));

  @ParameterizedTest
  @CsvSource({"44,''", "44.01,5@7", "36,''", "30,3@22"})
  void theToleranceIncludesItsEdges(double demand, String decisions) {
    Behavior brief = new Behavior(Rules.UP, rules(15, Select.MAX, rate(true, 100, 15)));

    assertThat(play(Sharing.ALL_PODS, brief, 4, "0:" + demand + " 60")).isEqualTo(decisions);
  }

  @Test
  void aBehaviorBlockChangesTheLargestStep() {
    assertThat(play(Sharing.ALL_PODS, null, 1, "0:500 90")).isEqualTo("4@7 8@22 16@37 20@52");
    assertThat(play(Sharing.ALL_PODS, USUAL, 1, "0:500 90")).isEqualTo("5@7 10@22 20@37");
  }

  @Test
  void goingUpTakesTheLeastProposalInItsWindowAndGoingDownTheGreatest() {
    Behavior windows = new Behavior(rules(60, Select.MAX, rate(false, 99, 15)), Rules.DOWN);

    assertThat(play(Sharing.ALL_PODS, windows, 2, "0:20 30:80 60:50 200:30 300:10 900"))
        .isEqualTo("5@82 3@487 1@592");
  }

  @ParameterizedTest
  @CsvSource({"MAX,6@7 9@67 14@127", "MIN,5@7 6@67 7@127", "DISABLED,''"})
  void ratesCountFromTheStartOfTheirPeriod(Select select, String decisions) {
    Behavior paced =
        new Behavior(rules(0, select, rate(false, 1, 60), rate(true, 50, 60)), Rules.DOWN);

    assertThat(play(Sharing.ALL_PODS, paced, 4, "0:200 150")).isEqualTo(decisions);
  }

  @Test
  void aPodThatIsStartingIsIdleOnTheWayUpAndAtTheTargetOnTheWayDown() {
    String demand = "0:40 30:10 55";

    assertThat(play(Sharing.EACH_POD, NO_WINDOWS, 2, demand)).isEqualTo("4@7 3@37 2@52");
    assertThat(play(Sharing.ALL_PODS, NO_WINDOWS, 2, demand)).isEqualTo("4@7 1@37");
  }

  @Test
  void itHoldsStillWithoutAMetricAndAtZeroButMeetsItsMaximum() {
    assertThat(play(Sharing.ALL_PODS, NO_WINDOWS, 4, "0:40 5:NaN 100:10 120")).isEqualTo("1@112");
    assertThat(play(Sharing.ALL_PODS, USUAL, 0, "0:40 120")).isEmpty();
    assertThat(play(Sharing.ALL_PODS, USUAL, 30, "0:300 120")).isEqualTo("20@7");
  }

  @Test
  void kedaWakesAboveItsActivationAndSleepsAfterItsCooldown() {
    ModelledKeda keda =
        new ModelledKeda(
            hpa(Sharing.ALL_PODS, null), true, 3, Duration.ofSeconds(30), Duration.ofSeconds(90));

    assertThat(Scenes.decisions(keda, Scenes.of(0, 60, "0:3 60:30 150:0 400")))
        .isEqualTo("1@75 3@82 0@225");
  }

  private static String play(Sharing sharing, Behavior behavior, int replicas, String demand) {
    return Scenes.decisions(hpa(sharing, behavior), Scenes.of(replicas, 60, demand));
  }

  private static ModelledHpa hpa(Sharing sharing, Behavior behavior) {
    return new ModelledHpa(1, 20, sharing, 10, behavior, ModelledHpa.USUAL_SYNC);
  }

  private static Rules rules(int window, Select select, Rate... rates) {
    return new Rules(Duration.ofSeconds(window), select, List.of(rates), 0.1);
  }

  private static Rate rate(boolean percent, int value, int seconds) {
    return new Rate(percent, value, Duration.ofSeconds(seconds));
  }
}
