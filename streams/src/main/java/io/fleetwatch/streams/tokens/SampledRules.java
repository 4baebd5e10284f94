package io.fleetwatch.streams.tokens;

import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;

import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The four rules for a sampled request, applied to one record's tokens in order. Engines apply
 * temperature and truncation in different orders, so each rule takes the most forgiving one.
 */
final class SampledRules {
  /** Absorbs rounding in the server's arithmetic at the edge of {@code top_p} and {@code min_p}. */
  private static final double MARGIN = 0.02;

  private static final double COLLAPSED_BELOW = 1e-12;

  private final double temperature;
  private final int topK;
  private final double topP;
  private final double logTopP;
  private final double minP;
  private final boolean checksTopK;
  private final boolean checksTopP;
  private final boolean checksMinP;
  private final double widestLawfulGap;
  private final double widestSureGap;
  private boolean checksCollapse;

  /** At most the chance that honest sampling took a best token throughout the current run. */
  private double chance = 1;

  SampledRules(Sampling sampling) {
    temperature = Objects.requireNonNullElse(sampling.getTemperature(), Double.NaN);
    topK = Objects.requireNonNullElse(sampling.getTopK(), 0);
    topP = Objects.requireNonNullElse(sampling.getTopP(), 1.0);
    minP = Objects.requireNonNullElse(sampling.getMinP(), 0.0);
    boolean unbiased = sampling.getBiasRange() == 0;
    boolean ordered = sampling.getExcuse() == null && (unbiased || sampling.getBiasReplayed());
    boolean scaled = ordered && sampling.getLogprobs() == LogprobKind.RAW && temperature > 0;
    checksTopK = ordered && topK > 0;
    checksTopP = scaled && unbiased && topP < 1 && temperature <= 1;
    checksMinP = scaled && minP > MARGIN;
    checksCollapse =
        scaled
            && unbiased
            && sampling.getTopK() != null
            && sampling.getTopP() != null
            && sampling.getMinP() != null;
    logTopP = checksTopP ? Math.log(topP) : 0;
    widestLawfulGap = checksMinP ? -Math.log(minP - MARGIN) * Math.max(temperature, 1) : 0;
    widestSureGap =
        minP > 0 ? -Math.log(minP + MARGIN) * Math.min(temperature, 1) : Double.POSITIVE_INFINITY;
  }

  boolean anyApplies() {
    return checksTopK || checksTopP || checksMinP || checksCollapse;
  }

  /** Only a collapse shows in best tokens. Without that rule, they need not be shown here. */
  boolean followsBestTokens() {
    return checksCollapse;
  }

  /** The first rule that the next token breaks, if any. */
  @Nullable ViolationKind brokenBy(TokenColumns token) {
    float emitted = token.logprob();
    if (Float.isNaN(emitted) || token.blind()) {
      // Only a token above one half is known to continue a run of best tokens.
      chance = Math.exp(emitted) > 0.5 ? chance : 1;
      return null;
    }
    int better = 0;
    while (better < token.listed() && (double) token.alternative(better) - emitted > TIE) {
      better++;
    }
    if (better == 0) {
      return checksCollapse && collapses(token) ? ViolationKind.COLLAPSED : null;
    }
    chance = 1;
    if (checksTopK && better >= topK) {
      return ViolationKind.TOP_K;
    }
    if (checksTopP && fillTopP(token, better)) {
      return ViolationKind.TOP_P;
    }
    return checksMinP && Judge.sureGap(token) > widestLawfulGap ? ViolationKind.MIN_P : null;
  }

  /** Whether the first {@code count} listed tokens leave no room in {@code top_p} for another. */
  private boolean fillTopP(TokenColumns token, int count) {
    // The usual case needs no exponential.
    if (count == 1 && token.best() < logTopP) {
      return false;
    }
    double mass = 0;
    for (int rank = 0; rank < count; rank++) {
      mass += Math.exp(token.alternative(rank));
    }
    return mass >= topP + MARGIN;
  }

  private boolean collapses(TokenColumns token) {
    chance *= chanceOfBest(token);
    checksCollapse = chance >= COLLAPSED_BELOW;
    return !checksCollapse;
  }

  /** A list that may hide more ties shows no rival, and so gives 1. */
  private double chanceOfBest(TokenColumns token) {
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
      rivals += Math.exp((token.alternative(end++) - best) / temperature);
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
      rawTotal += Math.exp(token.alternative(rank) - best);
    }
    boolean truncated = topK > 0 || minP > 0;
    rawTotal = truncated ? rawTotal : Math.max(rawTotal, Math.exp(-best));
    double rawAhead = tied;
    double kept = 0;
    for (int rank = first; rank < end; rank++) {
      double cooledShare = temperature < 1 ? (tied + kept) / (tied + rivals) : 0;
      if (Math.max(rawAhead / rawTotal, cooledShare) >= topP - MARGIN) {
        break;
      }
      rawAhead += Math.exp(token.alternative(rank) - best);
      kept += Math.exp((token.alternative(rank) - best) / temperature);
    }
    return kept;
  }
}
