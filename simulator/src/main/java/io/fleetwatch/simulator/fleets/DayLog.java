package io.fleetwatch.simulator.fleets;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/** What really happened in each second so far. Every metric is a view of this. */
final class DayLog {
  record Moment(
      DayDemand.Asked asked,
      int desired,
      int serving,
      int inService,
      int updated,
      int existing,
      boolean arrivals) {
    double demand(boolean secondMetric) {
      return secondMetric ? asked.second() : asked.main();
    }

    /** The load on each serving replica, by the metric that is highest. */
    double strain() {
      double most = Math.max(asked.main(), asked.second());
      return most == 0 ? 0 : most / serving;
    }
  }

  private final FleetPlan plan;
  private final FaultSpell spell;
  private final List<Moment> moments = new ArrayList<>(FleetDay.SECONDS);
  private final Spells metricOutages;
  private final double lossRate;

  DayLog(FleetPlan plan, FaultSpell spell) {
    this.plan = plan;
    this.spell = spell;
    Dice dice = plan.dice("gaps");
    metricOutages = new Spells(dice, dice.between(0, 3), 30, 180);
    lossRate = dice.oneOf(0.0, 0.0, 0.01, 0.05);
  }

  void add(DayDemand.Asked asked, ReplicaPool pool) {
    moments.add(
        new Moment(
            asked,
            pool.desired(),
            pool.serving(),
            pool.inService(),
            pool.replaced(),
            pool.replicas(),
            pool.hasArrivals()));
  }

  Moment at(int second) {
    return moments.get(Math.max(0, second));
  }

  /** Whether the sample of load that is due in this second is lost. */
  boolean losesSample(int second) {
    double rate = spell.is(PlantedFault.DEAD_WITH_GAPS, second) ? 1.0 / 7 : lossRate;
    return metricOutages.hold(Math.max(0, second))
        || new Dice(plan.seed() * FleetDay.SECONDS + second, "loss").chance(rate);
  }

  /**
   * A high quantile of latency over the minute up to a second, which the worst of it decides. It is
   * absent if nothing was served.
   */
  OptionalDouble latency(int second) {
    double worst = 0;
    for (int t = second; t > second - 60; t -= 5) {
      worst = at(t).serving() == 0 ? worst : Math.max(worst, at(t).strain());
    }
    return worst == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(
            FleetPlan.SLO_SECONDS * Math.min(30, 0.3 + 0.7 * Math.pow(worst / plan.headroom(), 3)));
  }
}
