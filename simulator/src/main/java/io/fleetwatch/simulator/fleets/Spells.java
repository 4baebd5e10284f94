package io.fleetwatch.simulator.fleets;

import java.util.BitSet;

/** The seconds of a day in which something holds. */
final class Spells {
  private final BitSet seconds = new BitSet();

  /** So many spells at random times, each with a length in the range. */
  Spells(Dice dice, int count, int shortest, int longest) {
    for (int i = 0; i < count; i++) {
      int from = dice.between(0, FleetDay.SECONDS);
      seconds.set(from, from + dice.between(shortest, longest));
    }
  }

  boolean hold(int second) {
    return seconds.get(second);
  }
}
