package io.fleetwatch.streams.tokens;

import java.util.Arrays;

/**
 * How much likelier the latest draws are at each of a few hotter temperatures than at the one asked
 * for. For an honest sampler each draw's ratio averages at most 1, so by Ville's inequality their
 * product passes a bound with a chance of at most one in that bound. A product that falls under 1
 * starts afresh, so that a healthy past can't hide a leak; each token is then one more such chance.
 */
final class HeatEvidence {
  /** The rivals of the temperature asked for: 4/3, 2 and 4 times as hot. */
  static final int RIVALS = 3;

  private static final double CONVINCING = 1e12 * RIVALS;

  private final double[] products = {1, 1, 1};

  /** Takes one draw's ratios. If that convinces, it says so and starts again. */
  boolean convincedBy(double[] ratios) {
    boolean convinced = false;
    for (int i = 0; i < RIVALS; i++) {
      products[i] = Math.max(1, products[i] * ratios[i]);
      convinced |= products[i] >= CONVINCING;
    }
    if (convinced) {
      Arrays.fill(products, 1);
    }
    return convinced;
  }
}
