package io.fleetwatch.simulator.fleets;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;

/** A CloudWatch alarm: M of the newest N whole points, for which it reaches back over gaps. */
final class AlarmModel {
  /** How many points further than N it looks back. */
  private static final int REACH = 4;

  private final ScaleOutRule rule;
  private final CloudWatchSeries series;
  private final double level;
  private final int periods;
  private final List<AlarmTransition> transitions = new ArrayList<>();
  private List<Double> newest = List.of();
  private boolean firing;

  /**
   * An alarm that has not fired yet.
   *
   * @param rule as the source reports it, with the threshold of the first step that adds
   * @param level the alarm's own threshold
   */
  AlarmModel(ScaleOutRule rule, CloudWatchSeries series, double level) {
    this.rule = rule;
    this.series = series;
    this.level = level;
    this.periods = requireNonNull(rule.getAlarmEvaluationSeconds()) / period();
  }

  void evaluate(int second) {
    newest = values(periods, second);
    int needed = Objects.requireNonNullElse(rule.getAlarmDatapoints(), periods);
    boolean breached = newest.stream().filter(value -> value > level).count() >= needed;
    if (breached != firing) {
      firing = breached;
      transitions.add(new AlarmTransition(rule.getName(), FleetDay.time(second), firing));
    }
  }

  /** The newest value over the level, if it is firing. */
  Optional<Double> breach() {
    return firing ? newest.stream().filter(value -> value > level).findFirst() : Optional.empty();
  }

  /** The highest of the newest points, if there are so many. */
  OptionalDouble highestOf(int count, int second) {
    List<Double> values = values(count, second);
    return values.size() < count
        ? OptionalDouble.empty()
        : OptionalDouble.of(Collections.max(values));
  }

  int period() {
    return requireNonNull(rule.getAlarmPeriodSeconds());
  }

  ScaleOutRule rule() {
    return rule;
  }

  CloudWatchSeries series() {
    return series;
  }

  List<AlarmTransition> transitions() {
    return transitions;
  }

  @Override
  public String toString() {
    return "%s: %s of %d x %d s on %s"
        .formatted(
            rule.getName(),
            Objects.requireNonNullElse(rule.getAlarmDatapoints(), periods),
            periods,
            rule.getAlarmPeriodSeconds(),
            series);
  }

  private List<Double> values(int count, int second) {
    return series.since(second - (count + REACH) * series.spacing(), second).stream()
        .filter(point -> point.wholeAt() <= second)
        .limit(count)
        .map(CloudWatchSeries.Datapoint::value)
        .toList();
  }
}
