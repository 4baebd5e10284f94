package io.fleetwatch.streams.tokens;

import static io.fleetwatch.streams.tokens.Exponential.exp;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.SamplerOrder;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rules for a sampled request, applied to one record's tokens in order. Unless the engine is
 * known to apply the temperature before it truncates, each rule takes the most forgiving order.
 */
final class SampledRules {
  /** Absorbs rounding in the server's arithmetic at the edge of {@code top_p} and {@code min_p}. */
  static final double MARGIN = 0.02;

  /** Absorbs rounding in a gap, which a low temperature magnifies. */
  private static final double GAP_MARGIN = 1e-3;

  private static final double COLLAPSED_BELOW = 1e-12;

  /** In temperatures. A quarter of a million tokens this far behind have one chance in 10^12. */
  private static final double IMPOSSIBLE_GAP = 40;

  /** Below this, rounding would pass for heat. Taking a request for hotter only forgives. */
  private static final double LEAST_TEMPERATURE = 0.01;

  /** Above this, a leak would hardly ever show as an impossible gap. */
  private static final double COLD = 0.25;

  /** The last listed token can't be a candidate, and a ratio needs two. */
  private static final int LISTED_FOR_RATIO = 3;

  private final Draw draw;
  private final TokenColumns token;
  private final Streaks streaks;
  private final @Nullable HeatEvidence replica;
  private final int topK;
  private final double topP;
  private final double truncatedAt;
  private final double hottestLawful;
  private final double widestLawfulGap;
  private final boolean masked;
  private final boolean checksTopK;
  private final boolean checksTopP;
  private final boolean checksMinP;
  private final boolean checksGap;
  private final boolean checksRatio;
  private final @Nullable CollapseRule collapse;
  private final double[] ratios = new double[HeatEvidence.RIVALS];

  private int judged;
  private int lawful;
  private int compared;
  private int reachedTopK;
  private int gauged;
  private int withRival;
  private boolean replicaRunsHot;

  SampledRules(TokenBatch batch, Draw draw, Streaks streaks, @Nullable HeatEvidence replica) {
    this.draw = draw;
    this.token = draw.token;
    this.streaks = streaks;
    this.replica = replica;
    Sampling sampling = batch.getSampling();
    double temperature = requireNonNullElse(sampling.getTemperature(), Double.NaN);
    double minP = requireNonNullElse(sampling.getMinP(), 0.0);
    topK = requireNonNullElse(sampling.getTopK(), 0);
    topP = requireNonNullElse(sampling.getTopP(), 1.0);
    masked = sampling.getMasked();
    streaks.truncated = streaks.truncated || showsTruncation(batch);

    boolean shifted = draw.isShifted();
    boolean plain = !shifted && sampling.getBiasRange() == 0;
    boolean ordered =
        shifted || (sampling.getExcuse() == null && (plain || sampling.getBiasReplayed()));
    boolean raw = sampling.getLogprobs() == LogprobKind.RAW;
    // A server that we don't know may report values that already contain the temperature.
    boolean untempered = raw && sampling.getOrder() != null;
    boolean cooledFirst = untempered && sampling.getOrder() == SamplerOrder.TEMPERATURE_FIRST;
    hottestLawful = Math.max(temperature, untempered ? LEAST_TEMPERATURE : 1);
    truncatedAt = cooledFirst ? hottestLawful : Math.max(temperature, 1);

    checksGap =
        ordered
            && temperature > 0
            && sampling.getLogprobs() != LogprobKind.PROCESSED
            && !streaks.truncated;
    checksRatio = checksGap && (plain || shifted) && !sampling.getChosenLists();
    checksTopK = ordered && topK > 0;
    checksTopP = checksGap && raw && plain && topP + MARGIN < 1 && temperature <= 1;
    checksMinP = checksGap && raw && minP > MARGIN;
    widestLawfulGap = checksMinP ? -Math.log(minP - MARGIN) * truncatedAt + GAP_MARGIN : 0;
    boolean allKnown =
        sampling.getTopK() != null && sampling.getTopP() != null && sampling.getMinP() != null;
    collapse =
        checksGap && raw && plain && allKnown
            ? new CollapseRule(
                untempered ? temperature : Math.min(temperature, 1), topK, topP, minP)
            : null;
  }

  /** A list that holds all the mass and then a masked token was renormalised after truncation. */
  private static boolean showsTruncation(TokenBatch batch) {
    for (Draw draw = new Draw(batch); draw.next(); ) {
      int listed = draw.token.listed();
      if (listed > 1
          && draw.token.alternative(listed - 1) <= TokenColumns.FLOOR
          && draw.listedMass() >= 1 - MARGIN) {
        return true;
      }
    }
    return false;
  }

  boolean anyApplies() {
    return checksTopK || checksGap || masked;
  }

  /** The first rule that the draw's present token breaks, if any. */
  @Nullable ViolationKind broken() {
    if (!anyApplies()) {
      return null;
    }
    boolean comparable =
        !Float.isNaN(token.logprob())
            && !token.blind()
            && draw.bestRivalAtLeast() > Double.NEGATIVE_INFINITY;
    boolean hot =
        checksRatio && token.listed() >= (draw.isShifted() ? 1 : LISTED_FOR_RATIO) && runsHot();
    ViolationKind broken = comparable ? compare(hot) : null;
    // Only a token above one half is known to continue a run of best tokens.
    if (!comparable && !(Math.exp(token.logprob()) > 0.5)) {
      streaks.chanceOfBestRun = 1;
    }
    if (broken == null) {
      countLawful(comparable);
    }
    return broken;
  }

  private @Nullable ViolationKind compare(boolean hot) {
    int better = draw.surelyBetter();
    if (better == 0) {
      return hot ? ViolationKind.HOT : collapses() ? ViolationKind.COLLAPSED : null;
    }
    streaks.chanceOfBestRun = 1;
    if (checksTopK && better >= topK) {
      return ViolationKind.TOP_K;
    }
    if (checksTopP && fillTopP(better)) {
      return ViolationKind.TOP_P;
    }
    double gap = draw.sureGap();
    if (checksMinP && gap > widestLawfulGap) {
      return ViolationKind.MIN_P;
    }
    return hot || (checksGap && gap > IMPOSSIBLE_GAP * hottestLawful) ? ViolationKind.HOT : null;
  }

  private boolean runsHot() {
    if (!draw.heatRatios(hottestLawful, ratios)) {
      return false;
    }
    replicaRunsHot |= replica != null && replica.convincedBy(ratios);
    return streaks.heat().convincedBy(ratios);
  }

  /**
   * Whether the first {@code count} listed tokens leave no room in {@code top_p} for another. After
   * cooling, the rest weigh most if each of them is as likely as the emitted token.
   */
  private boolean fillTopP(int count) {
    double best = token.best();
    double mass = 0;
    double cooled = 0;
    for (int rank = 0; rank < count; rank++) {
      mass += exp(token.alternative(rank));
      cooled += exp((token.alternative(rank) - best) / truncatedAt);
    }
    double rest =
        (Math.max(0, 1 - mass) + GAP_MARGIN)
            * exp((GAP_MARGIN - draw.sureGap()) * (1 / truncatedAt - 1) - best);
    return Math.max(mass, cooled / (cooled + rest)) >= topP + MARGIN;
  }

  private boolean collapses() {
    if (collapse == null || streaks.collapsed) {
      return false;
    }
    streaks.chanceOfBestRun *= collapse.chanceOfBest(token);
    streaks.collapsed = streaks.chanceOfBestRun < COLLAPSED_BELOW;
    return streaks.collapsed;
  }

  private void countLawful(boolean comparable) {
    boolean reachesTopK = comparable && checksTopK && token.listed() >= topK;
    boolean gauges =
        comparable
            && ((checksRatio && token.listed() >= LISTED_FOR_RATIO)
                || (checksGap && hottestLawful <= COLD));
    lawful++;
    compared += comparable ? 1 : 0;
    reachedTopK += reachesTopK ? 1 : 0;
    gauged += gauges ? 1 : 0;
    boolean seesRival = comparable && collapse != null && token.listed() > 1;
    withRival += seesRival ? 1 : 0;
    boolean others = seesRival || (comparable && (checksTopP || checksMinP));
    judged += masked || reachesTopK || gauges || others ? 1 : 0;
  }

  /** Tokens to which a rule applied, and that broke none. */
  int judged() {
    return judged;
  }

  /** The same for each rule, by the word for its kind. */
  Map<String, Long> passed() {
    Map<String, Long> passed = new HashMap<>();
    put(passed, Records.word(ViolationKind.ALLOWED_TOKEN_IDS), masked ? lawful : 0);
    put(passed, Records.word(ViolationKind.TOP_K), reachedTopK);
    put(passed, Records.word(ViolationKind.TOP_P), checksTopP ? compared : 0);
    put(passed, Records.word(ViolationKind.MIN_P), checksMinP ? compared : 0);
    put(passed, Records.word(ViolationKind.COLLAPSED), withRival);
    put(passed, Records.word(ViolationKind.HOT), gauged);
    put(passed, Judgement.HOT_REPLICA, replica != null && checksRatio ? gauged : 0);
    return passed;
  }

  boolean replicaRunsHot() {
    return replicaRunsHot;
  }

  private static void put(Map<String, Long> passed, String kind, long tokens) {
    if (tokens > 0) {
      passed.put(kind, tokens);
    }
  }
}
