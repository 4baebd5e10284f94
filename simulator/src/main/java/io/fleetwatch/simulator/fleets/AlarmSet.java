package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's scale-out alarms.
 *
 * @param loads the main alarm, and any second policy's
 * @param wake the alarm on requests that find no capacity, if the fleet scales to zero
 */
record AlarmSet(List<AlarmModel> loads, @Nullable AlarmModel wake) {
  /**
   * With a minute between evaluations and {@link AwsScalerModel}'s delay, an alarm on 3 x 60 s acts
   * up to 363 s after its first high minute began.
   */
  private static final int LONGEST_DELAY = 110;

  static AlarmSet draw(FleetPlan plan, FaultSpell spell, DayLog log) {
    List<AlarmModel> loads = new ArrayList<>(List.of(load(plan, spell, log, false)));
    if (plan.secondMetric()) {
      loads.add(load(plan, spell, log, true));
    }
    return new AlarmSet(loads, plan.scalesToZero() ? wake(plan, log) : null);
  }

  List<AlarmModel> all() {
    return Stream.concat(loads.stream(), Stream.ofNullable(wake)).toList();
  }

  private static AlarmModel load(FleetPlan plan, FaultSpell spell, DayLog log, boolean second) {
    String name = second ? "second" : "main";
    Dice dice = plan.dice("alarm " + name);
    boolean steps = plan.setup() == FleetSetup.STEP_SCALING;
    int spacing =
        plan.platform() == Platform.EC2 ? dice.oneOf(60, 60, 300) : dice.oneOf(60, 60, 10);
    // Target tracking keeps its 60 s period even where points are five minutes apart.
    int period = steps ? spacing : Math.min(spacing, 60);
    int periods = steps ? dice.between(1, spacing == 300 ? 2 : 5) : 3;
    int datapoints = steps && dice.chance(0.5) ? dice.between((periods + 1) / 2, periods) : periods;
    CloudWatchSeries series =
        new CloudWatchSeries(
            spacing,
            spacing == 10 ? dice.between(4, 20) : dice.between(20, LONGEST_DELAY),
            spacing == 60 && dice.chance(0.5),
            dice,
            (from, until) ->
                log.losesSample(from) || spell.is(PlantedFault.BROKEN_METRIC, until)
                    ? OptionalDouble.empty()
                    : IntStream.range(from, until)
                        .mapToObj(log::at)
                        .filter(moment -> moment.serving() > 0)
                        .mapToDouble(moment -> moment.demand(second) / moment.serving())
                        .average());
    ScaleOutRule rule =
        rule(name, period, periods)
            .setThreshold(plan.threshold())
            .setThresholdInclusive(plan.threshold() > 1)
            .setAlarmDatapoints(datapoints == periods ? null : datapoints)
            .build();
    return new AlarmModel(rule, series, 1);
  }

  /** Its metric has a point only for a minute in which a request failed. */
  private static AlarmModel wake(FleetPlan plan, DayLog log) {
    Dice dice = plan.dice("alarm wake");
    CloudWatchSeries failures =
        new CloudWatchSeries(
            60,
            dice.between(20, LONGEST_DELAY),
            true,
            dice,
            (from, until) -> {
              long failed =
                  IntStream.range(from, until)
                      .mapToObj(log::at)
                      .filter(moment -> moment.serving() == 0 && moment.demand(false) > 0)
                      .count();
              return failed == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) failed);
            });
    ScaleOutRule rule = rule("wake", 60, 1).setThreshold(1).setThresholdInclusive(true).build();
    return new AlarmModel(rule, failures, 0);
  }

  private static ScaleOutRule.Builder rule(String name, int period, int periods) {
    return ScaleOutRule.newBuilder()
        .setName(name)
        .setPolicy(name)
        .setMetric(name)
        .setAlarmPeriodSeconds(period)
        .setAlarmEvaluationSeconds(period * periods);
  }
}
