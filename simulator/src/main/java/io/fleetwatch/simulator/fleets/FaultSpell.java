package io.fleetwatch.simulator.fleets;

import org.jspecify.annotations.Nullable;

/**
 * When a fault holds, in seconds of the day.
 *
 * @param fault null on a healthy day
 * @param surgeAt when demand rises, so that the fault matters
 */
record FaultSpell(@Nullable PlantedFault fault, int from, int surgeAt, int until) {
  static FaultSpell draw(FleetPlan plan, @Nullable PlantedFault fault) {
    Dice dice = plan.dice("spell");
    int from = dice.between(3 * 3600, 20 * 3600);
    int surgeAt = from + dice.between(0, 600);
    return new FaultSpell(fault, from, surgeAt, surgeAt + dice.between(45 * 60, 120 * 60));
  }

  boolean holds(int second) {
    return fault != null && second >= from && second < until;
  }

  boolean is(PlantedFault kind, int second) {
    return fault == kind && holds(second);
  }

  boolean kills(int second) {
    return fault != null && fault.kills() && holds(second);
  }

  boolean silences(int second) {
    return fault != null && fault.silences() && holds(second);
  }
}
