package io.fleetwatch.streams.tokens;

import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;
import static io.fleetwatch.streams.tokens.Exponential.exp;

import io.fleetwatch.schemas.tokens.TokenColumns;

/** Bounds the chance that honest sampling takes a best token, in whichever order it truncates. */
final class CollapseRule {
  private static final double MARGIN = SampledRules.MARGIN;

  private final double temperature;
  private final int topK;
  private final double topP;
  private final double minP;
  private final double widestSureGap;

  CollapseRule(double temperature, int topK, double topP, double minP) {
    this.temperature = temperature;
    this.topK = topK;
    this.topP = topP;
    this.minP = minP;
    widestSureGap =
        minP > 0 ? -Math.log(minP + MARGIN) * Math.min(temperature, 1) : Double.POSITIVE_INFINITY;
  }

  /** A list that may hide more ties shows no rival, and so gives 1. */
  double chanceOfBest(TokenColumns token) {
    double best = Math.max(token.best(), token.logprob());
    int firstRival = 0;
    while (firstRival < token.listed() && best - token.alternative(firstRival) <= TIE) {
      firstRival++;
    }
    // With no tie listed, the server left the emitted token out of its own list.
    int tied = Math.max(firstRival, 1);
    int end = firstRival;
    double rivals = 0;
    while (end < token.listed()
        && (topK <= 0 || tied + end - firstRival < topK)
        && best - token.alternative(end) <= widestSureGap) {
      rivals += exp((token.alternative(end++) - best) / temperature);
    }
    return tied / (tied + (topP >= 1 ? rivals : insideTopP(token, best, firstRival, end, rivals)));
  }

  /**
   * The weight of the rivals from {@code first} to {@code end} that {@code top_p} is sure to keep.
   * Truncation and cooling renormalise over tokens that we can't see, so the share ahead of a rival
   * is bounded by taking the listed tokens to be all there is.
   */
  private double insideTopP(TokenColumns token, double best, int first, int end, double rivals) {
    int tied = Math.max(first, 1);
    double rawTotal = tied;
    for (int rank = first; rank < end; rank++) {
      rawTotal += exp(token.alternative(rank) - best);
    }
    boolean truncated = topK > 0 || minP > 0;
    rawTotal = truncated ? rawTotal : Math.max(rawTotal, exp(-best));
    double rawAhead = tied;
    double kept = 0;
    for (int rank = first; rank < end; rank++) {
      double cooledShare = temperature < 1 ? (tied + kept) / (tied + rivals) : 0;
      if (Math.max(rawAhead / rawTotal, cooledShare) >= topP - MARGIN) {
        break;
      }
      rawAhead += exp(token.alternative(rank) - best);
      kept += exp((token.alternative(rank) - best) / temperature);
    }
    return kept;
  }
}
