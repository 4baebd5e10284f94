package io.fleetwatch.simulator.fleets;

import java.util.SplittableRandom;

/** Seeded draws. Each part of a day has its own, so that a planted fault changes no other part. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed, String part) {
    random = new SplittableRandom(new SplittableRandom(seed).nextLong() + part.hashCode());
  }

  boolean chance(double share) {
    return random.nextDouble() < share;
  }

  /** Both ends included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  double between(double least, double most) {
    return random.nextDouble(least, most);
  }

  double gaussian() {
    return random.nextGaussian();
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
