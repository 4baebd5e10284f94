package io.fleetwatch.app.check;

import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Totals over a run of {@code check}, and the report that a person reads. */
public final class CheckReport {
  private static final int MAX_HOT_REPLICAS = 20;

  private final TokenCounts counts = VerdictSums.none();
  private final Set<String> hotReplicas = new TreeSet<>();
  private long exchanges;
  private long accused;
  private boolean accusedWithoutDefaults;

  public void count(Verdicts verdicts) {
    exchanges++;
    VerdictSums.add(counts, verdicts.counts);
    accused += verdicts.findings().isEmpty() ? 0 : 1;
    if (verdicts.hotReplica != null && hotReplicas.size() < MAX_HOT_REPLICAS) {
      hotReplicas.add(verdicts.hotReplica);
    }
    boolean penaltyCouldExplain =
        verdicts.hotReplica != null
            || verdicts.findings().stream()
                .map(finding -> finding.violation().getKind())
                .anyMatch(
                    kind ->
                        kind != ViolationKind.DEGENERATE
                            && kind != ViolationKind.ALLOWED_TOKEN_IDS);
    accusedWithoutDefaults |= penaltyCouldExplain && !verdicts.defaultsDeclared;
  }

  public boolean hasExchanges() {
    return exchanges > 0;
  }

  /** Whether a token or a replica stands accused. */
  public boolean hasFindings() {
    return accused > 0 || !hotReplicas.isEmpty();
  }

  public boolean hasCleanTokens() {
    return counts.getClean() > 0;
  }

  /** Prints each of an exchange's violations on a line, after the text that led up to it. */
  public static void printViolations(PrintWriter out, String place, Verdicts verdicts) {
    if (verdicts.findings().isEmpty()) {
      return;
    }
    print(
        out,
        "%s: %s: %s in %s",
        place,
        verdicts.id,
        count(verdicts.findings().size(), "violation"),
        count(verdicts.tokens(), "token"));
    for (Verdicts.Finding finding : verdicts.findings()) {
      Violation violation = finding.violation();
      print(
          out,
          "  %s at choice %d, position %d: %s%s %s",
          Records.word(violation.getKind()),
          finding.choice(),
          violation.getPosition(),
          finding.before().isEmpty() ? "" : "after " + quoted(finding.before()) + ", ",
          quoted(violation.getToken()),
          standing(violation));
    }
    out.println();
  }

  private static String standing(Violation violation) {
    if (violation.getKind() == ViolationKind.DEGENERATE) {
      return "was chosen from logprobs that are NaN or all the same";
    }
    if (violation.getKind() == ViolationKind.ALLOWED_TOKEN_IDS) {
      return "is not among the allowed ids";
    }
    String best = quoted(violation.getBestToken());
    if (violation.getLogprob() <= TokenColumns.FLOOR) {
      return "(too unlikely to be given a value) is below " + best;
    }
    String what =
        violation.getKind() == ViolationKind.COLLAPSED
            ? "ends a run of best tokens too long to be chance"
            : String.format(Locale.ROOT, "is %.3g below %s", violation.getGap(), best);
    return String.format(Locale.ROOT, "(%.3g) %s", violation.getLogprob(), what);
  }

  public void printSummary(PrintWriter out) {
    long violations = VerdictSums.violations(counts);
    print(
        out, "%s, %s", count(exchanges, "exchange"), count(VerdictSums.reported(counts), "token"));
    print(out, "  %,11d clean", counts.getClean());
    print(out, "  %,11d %s", violations, violations == 1 ? "violation" : "violations");
    print(out, "  %,11d sampled, with nothing wrong seen", counts.getSampled());
    print(out, "  %,11d unverifiable", VerdictSums.unverifiable(counts));
    new TreeMap<>(counts.getUnverifiable())
        .entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .forEach(
                r -> print(out, "    %,11d %s: %s", r.getValue(), r.getKey(), why(r.getKey())));
    if (counts.getUnreported() > 0) {
      print(out, "  %,11d more greedy tokens came without logprobs", counts.getUnreported());
    }
    if (counts.getSampledUnreported() > 0) {
      print(
          out, "  %,11d more sampled tokens came without logprobs", counts.getSampledUnreported());
    }
    printShare(out, "Coverage: %.1f%% of greedy tokens.", VerdictSums.coverage(counts));
    printShare(out, "Judged: %.1f%% of all tokens.", VerdictSums.judgedShare(counts));
    for (String replica : hotReplicas) {
      print(out, "Taken together, the sampled tokens of %s are hotter than asked for.", replica);
    }
    out.println(conclusion());
    if (accusedWithoutDefaults) {
      out.println(
          "No defaults are declared, and a server-side penalty looks just like this. To rule one"
              + " out, run `fleetwatch probe` on the server.");
    }
  }

  /** Rounded down, so that 100% means every token. */
  private static void printShare(PrintWriter out, String format, @Nullable Double share) {
    if (share != null) {
      print(out, format, Math.floor(1000 * share) / 10);
    }
  }

  private String conclusion() {
    if (accused > 0) {
      return "Found %s in %s."
          .formatted(
              count(VerdictSums.violations(counts), "violation"), count(accused, "exchange"));
    }
    if (!hotReplicas.isEmpty()) {
      return "Found a replica that runs hot, though no one token is a violation.";
    }
    if (hasCleanTokens()) {
      return "No violation in " + count(counts.getClean(), "verified token") + ".";
    }
    return "Inconclusive: no token could be verified."
        + (VerdictSums.unverifiable(counts) > 0
            ? ""
            : " Record requests with temperature 0, logprobs on and top_logprobs 2.");
  }

  private static String why(String reason) {
    return switch (Reason.of(reason)) {
      case BLIND_LIST -> "the list could not show a better token; ask for top_logprobs 2";
      case NO_LOGPROB -> "the server gave no value, as under speculative decoding";
      case FLAT_LIST -> "every listed token was equally unlikely";
      case PENALTY -> "a penalty may lawfully change the best token; on vLLM, ask for token ids";
      case LOGIT_BIAS -> "a bias may lawfully change the best token";
      case MIN_TOKENS -> "the sequence was not yet allowed to end";
      case GRAMMAR -> "a grammar, JSON mode or tools may rule the best token out";
      case BANNED_TOKENS -> "the request rules some tokens out";
      case THINKING_BUDGET -> "a thinking budget may force tokens";
      case SEARCH -> "beam search and best_of choose whole sequences";
      case SAMPLER -> "another sampler or logits processor is on";
      case ECHO -> "the response doesn't say where the echoed prompt ends";
      case UNKNOWN_FIELD -> "list the field as `harmless` if it doesn't affect sampling";
      case OTHER -> "not known to this version";
    };
  }

  private static String quoted(@Nullable String text) {
    return text == null ? "a token" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not a dependency of this module.
  private static void print(PrintWriter out, String format, Object... values) {
    out.println(Terminal.text(String.format(Locale.ROOT, format, values)));
  }
}
