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
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A replica's verdicts as metrics. */
final class TokenSeries {
  private static final Metric TOKENS = Metric.counter("tokens", "Generated tokens by verdict");
  private static final Metric VIOLATIONS =
      Metric.counter(
          "violations", "Tokens that their request's own settings rule out, by the rule broken");
  private static final Metric UNVERIFIABLE =
      Metric.counter("unverifiable_tokens", "Greedy tokens that could not be judged, by reason");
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
    series.add(
        TOKENS, replica.add("verdict", "violation"), VerdictSums.sum(counts.getViolations()));
    series.add(
        TOKENS, replica.add("verdict", "unverifiable"), VerdictSums.sum(counts.getUnverifiable()));
    series.add(TOKENS, replica.add("verdict", "sampled"), counts.getSampled());
    series.add(TOKENS, replica.add("verdict", "unreported"), counts.getUnreported());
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
    return imported == null
        ? all
        : TokenCounts.newBuilder()
            .setClean(all.getClean() - imported.getClean())
            .setViolations(less(all.getViolations(), imported.getViolations()))
            .setUnverifiable(less(all.getUnverifiable(), imported.getUnverifiable()))
            .setSampled(all.getSampled() - imported.getSampled())
            .setUnreported(all.getUnreported() - imported.getUnreported())
            .build();
  }

  private static Map<String, Long> less(Map<String, Long> all, Map<String, Long> part) {
    Map<String, Long> rest = new HashMap<>(all);
    part.forEach((key, n) -> rest.merge(key, -n, Long::sum));
    return rest;
  }
}
