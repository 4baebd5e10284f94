package io.fleetwatch.simulator.fleets;

import java.util.Arrays;

/** What users ask of a fleet: a daily wave with noise, bursts, hovering and idle hours. */
final class DayDemand {
  private static final int NOISE_STEP = 5;

  /** A surge outlasts its fault, so that the recovery is played too. */
  private static final int SURGE_AFTER_REPAIR = 20 * 60;

  private final FleetPlan plan;
  private final FaultSpell spell;
  private final Dice dice;
  private final Dice faultDice;
  private final double peak;
  private final int peakAt;
  private final double noiseSize;
  private final double noiseMemory;
  private final double[] bursts;
  private final double[] secondBursts;
  private final Spells hovering;
  private final Spells idle;
  private final Spells strayRequests;
  private final boolean surgesSecond;
  private double noise;
  private double hoverLevel;
  private double surgeLevel;
  private int dipAt;
  private int dipUntil;

  /** The demand on the main metric, and on the second one or 0. */
  record Asked(double main, double second) {}

  DayDemand(FleetPlan plan, FaultSpell spell) {
    this.plan = plan;
    this.spell = spell;
    dice = plan.dice("demand");
    faultDice = plan.dice("surge");
    peak = plan.max() * dice.between(0.3, 0.85);
    peakAt = dice.between(0, FleetDay.SECONDS);
    noiseSize = dice.between(0.01, 0.08);
    noiseMemory = Math.exp(-NOISE_STEP / dice.between(10.0, 120.0));
    bursts = bursts(dice.between(2, 10));
    secondBursts = bursts(dice.between(2, 5));
    hovering = new Spells(dice, dice.between(1, 3), 20 * 60, 90 * 60);
    idle = new Spells(dice, plan.scalesToZero() ? dice.between(2, 5) : 0, 10 * 60, 3 * 3600);
    strayRequests = new Spells(dice, 20, 5, 40);
    surgesSecond =
        plan.secondMetric() && spell.fault() != PlantedFault.STUCK_AT_ZERO && faultDice.chance(0.5);
  }

  /** Call it for each second in turn. Hovering and surges are set against the desired count. */
  Asked at(int second, int desired) {
    if (second % NOISE_STEP == 0) {
      noise = noise * noiseMemory + Math.sqrt(1 - noiseMemory * noiseMemory) * dice.gaussian();
    }
    double capacity = Math.max(1, desired) * plan.threshold();
    double wave =
        peak * (0.65 + 0.35 * Math.cos(2 * Math.PI * (second - peakAt) / FleetDay.SECONDS));
    if (!hovering.hold(second)) {
      hoverLevel = 0;
    } else if (hoverLevel == 0) {
      hoverLevel = capacity * dice.between(0.92, 1.02);
    }
    double main = hoverLevel > 0 ? hoverLevel : wave * bursts[second];
    double other = plan.secondMetric() ? 0.6 * wave * secondBursts[second] : 0;
    if (isSurging(second)) {
      double surge = surge(second, capacity);
      main = surgesSecond ? wave : surge;
      other = surgesSecond ? surge : Math.min(other, 0.6 * wave);
    } else if (isIdle(second)) {
      return new Asked(strayRequests.hold(second) && !isNearFault(second) ? 0.05 : 0, 0);
    }
    // Only the fault of that name takes a fleet at its maximum over its SLO, even during a deploy.
    double most =
        spell.is(PlantedFault.AT_MAXIMUM_OVER_SLO, second)
            ? Double.MAX_VALUE
            : (plan.max() - plan.unavailable()) * plan.headroom() * 0.95;
    double factor = Math.exp(noiseSize * noise);
    return new Asked(Math.min(most, main * factor), Math.min(most, other * factor));
  }

  private boolean isSurging(int second) {
    return spell.fault() != null
        && spell.fault() != PlantedFault.ALL_REPLICAS_DOWN
        && second >= spell.surgeAt()
        && second < spell.until() + SURGE_AFTER_REPAIR;
  }

  private boolean isNearFault(int second) {
    return spell.fault() != null && second >= spell.from() - 2 * 3600;
  }

  private boolean isIdle(int second) {
    return isNearFault(second)
        ? spell.fault() == PlantedFault.STUCK_AT_ZERO && second < spell.surgeAt()
        : idle.hold(second);
  }

  private double surge(int second, double capacity) {
    if (surgeLevel == 0) {
      surgeLevel =
          spell.fault() == PlantedFault.AT_MAXIMUM_OVER_SLO
              ? plan.max() * plan.headroom() * faultDice.between(1.05, 1.6)
              : capacity * faultDice.between(1.15, 2.2);
    }
    if (!spell.is(PlantedFault.DEAD_WITH_DIPS, second)) {
      return surgeLevel;
    }
    if (second >= dipUntil) {
      dipAt = second + faultDice.between(60, 360);
      dipUntil = dipAt + faultDice.between(15, 60);
    }
    return second >= dipAt ? 0.7 * capacity : surgeLevel;
  }

  /** The factor on demand in each second. Some bursts come at once, and some build up. */
  private double[] bursts(int count) {
    double[] factors = new double[FleetDay.SECONDS];
    Arrays.fill(factors, 1);
    for (int i = 0; i < count; i++) {
      int from = dice.between(0, FleetDay.SECONDS);
      int length = dice.oneOf(dice.between(10, 240), dice.between(240, 3600));
      double rise = dice.oneOf(1, dice.between(1, length));
      double extra = dice.between(0.2, 2.0);
      for (int t = from; t < Math.min(from + length, factors.length); t++) {
        factors[t] = Math.max(factors[t], 1 + extra * Math.min(1, (t - from + 1) / rise));
      }
    }
    return factors;
  }
}
