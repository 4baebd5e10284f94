package io.fleetwatch.schemas.tokens;

import io.fleetwatch.schemas.audit.TokenCounts;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Arithmetic on tokens by verdict. */
public final class VerdictSums {
  public static final String GREEDY = "greedy";

  /** A reason can name a request's field, so clients could invent them without end. */
  private static final int MAX_REASONS = 24;

  private static final int MAX_REASON_LENGTH = 100;
  private static final String OTHER_REASON = "other";

  private VerdictSums() {}

  public static TokenCounts none() {
    TokenCounts counts = new TokenCounts();
    counts.setViolations(new HashMap<>());
    counts.setUnverifiable(new HashMap<>());
    return counts;
  }

  public static void add(TokenCounts to, TokenCounts more) {
    to.setClean(to.getClean() + more.getClean());
    to.setSampled(to.getSampled() + more.getSampled());
    to.setUnreported(to.getUnreported() + more.getUnreported());
    to.setSampledJudged(to.getSampledJudged() + more.getSampledJudged());
    to.setSampledUnreported(to.getSampledUnreported() + more.getSampledUnreported());
    add(to.getViolations(), more.getViolations());
    more.getUnverifiable().forEach((reason, tokens) -> addUnverifiable(to, reason, tokens));
  }

  public static void add(Map<String, Long> to, Map<String, Long> more) {
    more.forEach((kind, tokens) -> to.merge(kind, tokens, Long::sum));
  }

  /** The counts that remain when a part of them is taken away. */
  public static TokenCounts less(TokenCounts all, TokenCounts part) {
    return new TokenCounts(
        all.getClean() - part.getClean(),
        less(all.getViolations(), part.getViolations()),
        less(all.getUnverifiable(), part.getUnverifiable()),
        all.getSampled() - part.getSampled(),
        all.getUnreported() - part.getUnreported(),
        all.getSampledJudged() - part.getSampledJudged(),
        all.getSampledUnreported() - part.getSampledUnreported());
  }

  private static Map<String, Long> less(Map<String, Long> all, Map<String, Long> part) {
    Map<String, Long> rest = new HashMap<>(all);
    part.forEach((key, n) -> rest.merge(key, -n, Long::sum));
    return rest;
  }

  public static void addUnverifiable(TokenCounts to, String reason, long tokens) {
    Map<String, Long> reasons = to.getUnverifiable();
    boolean fits =
        reasons.containsKey(reason)
            || (reasons.size() < MAX_REASONS && reason.length() <= MAX_REASON_LENGTH);
    reasons.merge(fits ? reason : OTHER_REASON, tokens, Long::sum);
  }

  public static long sum(Map<String, Long> counts) {
    long sum = 0;
    for (long count : counts.values()) {
      sum += count;
    }
    return sum;
  }

  public static boolean isEmpty(TokenCounts counts) {
    return generated(counts) == 0;
  }

  public static long violations(TokenCounts counts) {
    return sum(counts.getViolations());
  }

  public static long unverifiable(TokenCounts counts) {
    return sum(counts.getUnverifiable());
  }

  /** Tokens that came with a logprob entry, and so have a verdict. */
  public static long reported(TokenCounts counts) {
    return counts.getClean() + violations(counts) + unverifiable(counts) + counts.getSampled();
  }

  public static long generated(TokenCounts counts) {
    return reported(counts) + counts.getUnreported() + counts.getSampledUnreported();
  }

  /** Tokens, greedy or sampled, to which a rule applied. */
  public static long judged(TokenCounts counts) {
    return counts.getClean() + violations(counts) + counts.getSampledJudged();
  }

  public static @Nullable Double judgedShare(TokenCounts counts) {
    return share(judged(counts), generated(counts));
  }

  public static long greedyViolations(TokenCounts counts) {
    return counts.getViolations().getOrDefault(GREEDY, 0L);
  }

  /** Greedy tokens that are clean or violations. */
  public static long verified(TokenCounts counts) {
    return counts.getClean() + greedyViolations(counts);
  }

  public static long greedy(TokenCounts counts) {
    return verified(counts) + unverifiable(counts) + counts.getUnreported();
  }

  public static @Nullable Double coverage(TokenCounts counts) {
    return share(verified(counts), greedy(counts));
  }

  public static @Nullable Double violationRate(TokenCounts counts) {
    return share(greedyViolations(counts), verified(counts));
  }

  private static @Nullable Double share(long part, long whole) {
    return whole == 0 ? null : (double) part / whole;
  }
}
