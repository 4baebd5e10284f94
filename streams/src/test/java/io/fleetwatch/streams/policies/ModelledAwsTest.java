package io.fleetwatch.streams.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.streams.policies.ModelledAws.Rule;
import io.fleetwatch.streams.policies.ModelledAws.TargetAlarms;
import io.fleetwatch.streams.policies.ModelledAws.Tracking;
import io.fleetwatch.streams.policies.ModelledAws.Watch;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import io.fleetwatch.streams.policies.StepAdjustments.Interval;
import io.fleetwatch.streams.policies.StepAdjustments.Unit;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A new replica takes 120 s. */
class ModelledAwsTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final double ANY = Double.POSITIVE_INFINITY;

  @Test
  void trackingNeedsThreeHighMinutesAndLetsOnlyALargerRequestFollow() {
    assertThat(play(tracking(300), 2, "0:20 60:50 180:20 600")).isEmpty();
    assertThat(play(tracking(300), 2, "0:20 60:50 300:90 900")).isEqualTo("5@240 9@360");
  }

  @Test
  void trackingScalesInAfterFifteenLowMinutesAndThenWaitsForItsCooldown() {
    assertThat(play(tracking(300), 10, "0:90 2000")).isEmpty();
    assertThat(play(tracking(300), 10, "0:50 900:10 2000")).isEqualTo("5@900 1@1200");
    assertThat(play(tracking(0), 10, "0:50 900:10 2000")).isEqualTo("5@900 1@960");
  }

  @Test
  void anAlarmReachesBackOverAGapAndSeesItsMetricLate() {
    Scene scene = Scenes.of(2, 120, "0:50 120:NaN 300:50 600");
    Scene late =
        new Scene(scene.demand(), scene.start(), scene.provisioning(), Duration.ofSeconds(90));

    assertThat(Scenes.decisions(tracking(300), scene)).isEqualTo("5@360");
    assertThat(Scenes.decisions(tracking(300), late)).isEqualTo("5@450");
  }

  @Test
  void duringACooldownAStepCountsFromTheCapacityBeforeIt() {
    StepAdjustments steps =
        new StepAdjustments(
            Unit.CHANGE, List.of(new Interval(0, 20, 2), new Interval(20, ANY, 3)), 0);
    Rule rule =
        new Rule(new Watch(10, true, false, MINUTE, 1, 1), steps, Duration.ofMinutes(5), false);

    assertThat(play(new ModelledAws(1, 8, List.of(rule)), 2, "0:30 120:70 1200"))
        .isEqualTo("4@60 5@180 7@600");
  }

  @Test
  void anAlarmOnMOfNBearsADip() {
    StepAdjustments steps = new StepAdjustments(Unit.EXACT, List.of(new Interval(0, ANY, 6)), 0);
    Rule rule = new Rule(new Watch(10, true, true, MINUTE, 3, 2), steps, MINUTE, false);

    assertThat(play(new ModelledAws(1, 8, List.of(rule)), 2, "0:20 60:5 120:20 400"))
        .isEqualTo("6@180");
  }

  /** The worked example in AWS's guide to step scaling, whose alarms are at 50. */
  @ParameterizedTest
  @CsvSource({"10,55,10", "10,60,11", "11,70,14", "14,40,13", "13,30,10", "2,60,3"})
  void aPercentageIsRoundedTowardsNoneButNeverToNone(int capacity, double metric, double expected) {
    List<Interval> intervals =
        List.of(
            new Interval(-ANY, -20, -30),
            new Interval(-20, -10, -10),
            new Interval(-10, 10, 0),
            new Interval(10, 20, 10),
            new Interval(20, ANY, 30));

    assertThat(
            new StepAdjustments(Unit.PERCENT, intervals, 0)
                .countFor(capacity, metric - 50, metric > 50))
        .isEqualTo(expected);
  }

  private static String play(ModelledAws model, int replicas, String demand) {
    return Scenes.decisions(model, Scenes.of(replicas, 120, demand));
  }

  private static ModelledAws tracking(int cooldownSeconds) {
    TargetAlarms alarms = TargetAlarms.of(10, MINUTE, false);
    Duration cooldown = Duration.ofSeconds(cooldownSeconds);
    return new ModelledAws(
        1,
        20,
        Stream.of(alarms.high(), alarms.low())
            .map(alarm -> new Rule(alarm, new Tracking(10), cooldown, false))
            .toList());
  }
}
