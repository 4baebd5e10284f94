package io.fleetwatch.streams.audit;

/**
 * How often the runner-up beat the best token, by the gap between them. Sampling makes that rarer
 * as the gap widens. A penalty does not care about the gap until it is too wide, and then never
 * wins.
 */
final class RunnerUpWins {
  /** Gaps from 1/32 to 13, each bin a fourth root of two wider than the one before. */
  private static final int BINS = 36;

  static final int SUMS = 2 * BINS;

  private static final double NARROWEST = 1.0 / 32;
  private static final double STEP = Math.log(2) / 4;

  /** The log-likelihood by which a penalty must beat every temperature. */
  private static final double CONVINCING = 5;

  private final double[] sums;
  private final int offset;

  /** Keeps its counts in {@link #SUMS} places of an array, starting at {@code offset}. */
  RunnerUpWins(double[] sums, int offset) {
    this.sums = sums;
    this.offset = offset;
  }

  void add(double gap, boolean upset) {
    int bin = (int) Math.max(0, Math.min(BINS - 1, Math.log(gap / NARROWEST) / STEP));
    sums[offset + 2 * bin + (upset ? 1 : 0)]++;
  }

  boolean lookLikePenalty() {
    int widest = BINS - 1;
    while (widest > 0 && upsets(widest) == 0) {
      widest--;
    }
    double held = 0;
    double upsets = 0;
    for (int bin = 0; bin < widest; bin++) {
      held += held(bin);
      upsets += upsets(bin);
    }
    // The penalty's size falls somewhere inside the widest bin, which so gets a rate of its own.
    double penalty = bestLikelihood(held, upsets) + bestLikelihood(held(widest), upsets(widest));
    return penalty - samplingLikelihood() > CONVINCING;
  }

  /** The best over all temperatures, and over the share of positions that leak. */
  private double samplingLikelihood() {
    double best = Double.NEGATIVE_INFINITY;
    for (double temperature = 0.02; temperature < 10; temperature *= 1.06) {
      double[] rates = new double[BINS];
      double expected = 0;
      double observed = 0;
      for (int bin = 0; bin < BINS; bin++) {
        rates[bin] = 1 / (1 + Math.exp(NARROWEST * Math.exp((bin + 0.5) * STEP) / temperature));
        expected += rates[bin] * (held(bin) + upsets(bin));
        observed += upsets(bin);
      }
      double share = Math.min(1, observed / expected);
      double likelihood = 0;
      for (int bin = 0; bin < BINS; bin++) {
        likelihood += likelihood(held(bin), upsets(bin), share * rates[bin]);
      }
      best = Math.max(best, likelihood);
    }
    return best;
  }

  private static double bestLikelihood(double held, double upsets) {
    return likelihood(held, upsets, upsets / (held + upsets));
  }

  private static double likelihood(double held, double upsets, double rate) {
    return (held == 0 ? 0 : held * Math.log1p(-rate)) + (upsets == 0 ? 0 : upsets * Math.log(rate));
  }

  private double held(int bin) {
    return sums[offset + 2 * bin];
  }

  private double upsets(int bin) {
    return sums[offset + 2 * bin + 1];
  }
}
