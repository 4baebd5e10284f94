package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.state.CoverageWatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.alerts.Concern;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When too few of a model's greedy tokens can be judged for silence to mean health. */
record CoverageRule(TokenAlertSettings settings) {
  /** Coverage must clear the threshold by this share of it, so that the alert does not flap. */
  private static final double HYSTERESIS = 0.1;

  static CoverageWatch fresh(long now) {
    return new CoverageWatch(now, VerdictSums.none(), VerdictSums.none(), null);
  }

  void observe(CoverageWatch watch, TokenCounts counts, long now) {
    age(watch, now);
    VerdictSums.add(watch.getNewer(), counts);
  }

  /** Drops the verdicts that have left the window. */
  void age(CoverageWatch watch, long now) {
    long half = Math.max(1, settings.coverageWindow().toMillis() / 2);
    long halves = (now - watch.getSince()) / half;
    if (halves > 0) {
      watch.setOlder(halves == 1 ? watch.getNewer() : VerdictSums.none());
      watch.setNewer(VerdictSums.none());
      watch.setSince(watch.getSince() + halves * half);
    }
  }

  boolean isLow(CoverageWatch watch) {
    TokenCounts counts = recent(watch);
    Double coverage = VerdictSums.coverage(counts);
    if (coverage == null) {
      return false;
    }
    double least = settings.minCoverage();
    return watch.getAlert() == null
        ? coverage < least && VerdictSums.greedy(counts) >= settings.coverageTokens()
        : coverage < least + HYSTERESIS * Math.min(least, 1 - least);
  }

  /** What to say while coverage {@link #isLow}. */
  Concern concern(CoverageWatch watch, String deployment, @Nullable String model) {
    TokenCounts counts = recent(watch);
    String coverage =
        AlertText.percent((double) VerdictSums.verified(counts) / VerdictSums.greedy(counts));
    Map<String, Long> reasons = new HashMap<>(counts.getUnverifiable());
    if (counts.getUnreported() > 0) {
      reasons.put("unreported", counts.getUnreported());
    }
    return new Concern(
        Severity.WARNING,
        "Only %s of the greedy tokens of %s can be verified"
            .formatted(coverage, AlertText.subject(deployment, model)),
        "Of the latest %s, %s could be judged, so a leak may go unseen. The rest: %s."
            .formatted(
                AlertText.count(VerdictSums.greedy(counts), "greedy token"),
                coverage,
                AlertText.breakdown(reasons)),
        Map.of(
            "coverage", coverage,
            "min_coverage", AlertText.percent(settings.minCoverage()),
            "greedy_tokens", Long.toString(VerdictSums.greedy(counts)),
            "reasons", AlertText.breakdown(reasons)),
        "For unreported tokens or blind lists, ask for logprobs with top_logprobs of 2 or more, or"
            + " set the tap's `inject_logprobs`. List unknown fields that don't affect sampling as"
            + " `harmless`. If this coverage is intended, lower `alerts.tokens.min_coverage`.");
  }

  private static TokenCounts recent(CoverageWatch watch) {
    TokenCounts counts = VerdictSums.none();
    VerdictSums.add(counts, watch.getOlder());
    VerdictSums.add(counts, watch.getNewer());
    return counts;
  }
}
