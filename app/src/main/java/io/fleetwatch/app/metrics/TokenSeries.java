package io.fleetwatch.app.metrics;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.app.metrics.ScrapeSamples.Metric;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Arrays;
import java.util.List;

/** A replica's verdicts as metrics. */
final class TokenSeries {
  private static final Metric TOKENS = Metric.counter("tokens", "Generated tokens by verdict");
  private static final Metric JUDGED =
      Metric.counter(
          "judged_tokens",
          "Generated tokens, greedy or sampled, to which a rule applied; over all tokens, the judged share");
  private static final Metric VIOLATIONS =
      Metric.counter(
          "violations", "Tokens that their request's own settings rule out, by the rule broken");
  private static final Metric UNVERIFIABLE =
      Metric.counter(
          "unverifiable_tokens",
          "Greedy tokens that could not be judged, by reason; the page names an unknown_field");
  private static final List<String> KINDS =
      Arrays.stream(ViolationKind.values())
          .filter(kind -> kind != ViolationKind.OTHER)
          .map(Records::word)
          .toList();

  private TokenSeries() {}

  /** Whether any of it is not from an import. */
  static boolean isLive(TokenTotal total) {
    return !total.getCounts().equals(total.getImported());
  }

  static void add(ScrapeSamples series, TokenTotal total) {
    Labels replica =
        Labels.of(
            "deployment", total.getDeployment(),
            "model", requireNonNullElse(total.getModel(), ""),
            "replica", requireNonNullElse(total.getReplica(), ""));
    TokenCounts counts = live(total);
    series.add(TOKENS, replica.add("verdict", "clean"), counts.getClean());
    series.add(TOKENS, replica.add("verdict", "violation"), VerdictSums.violations(counts));
    series.add(TOKENS, replica.add("verdict", "unverifiable"), VerdictSums.unverifiable(counts));
    series.add(TOKENS, replica.add("verdict", "sampled"), counts.getSampled());
    series.add(TOKENS, replica.add("verdict", "unreported"), counts.getUnreported());
    series.add(TOKENS, replica.add("verdict", "sampled_unreported"), counts.getSampledUnreported());
    series.add(JUDGED, replica, VerdictSums.judged(counts));
    KINDS.forEach(kind -> series.add(VIOLATIONS, replica.add("kind", kind), 0));
    counts
        .getViolations()
        .forEach(
            (kind, n) ->
                series.add(
                    VIOLATIONS, replica.add("kind", KINDS.contains(kind) ? kind : "other"), n));
    for (Reason reason : Reason.values()) {
      series.add(UNVERIFIABLE, replica.add("reason", reason.word()), 0);
    }
    // A reason can name a request's field, which is the client's to choose.
    counts
        .getUnverifiable()
        .forEach(
            (reason, n) ->
                series.add(UNVERIFIABLE, replica.add("reason", Reason.of(reason).word()), n));
  }

  private static TokenCounts live(TokenTotal total) {
    TokenCounts all = total.getCounts();
    TokenCounts imported = total.getImported();
    return imported == null ? all : VerdictSums.less(all, imported);
  }
}
