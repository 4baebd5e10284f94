package io.fleetwatch.app.check;

import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Totals over a run of {@code check}, and the report that a person reads. */
public final class CheckReport {
  /** Unknown fields make reasons of their own, and a file can have any number of those. */
  private static final int MAX_REASONS = 50;

  private final Map<String, Long> reasons = new TreeMap<>();
  private long exchanges;
  private long accused;
  private long tokens;
  private long clean;
  private long sampled;
  private long unverifiable;
  private long unreported;
  private long violations;
  private long greedyViolations;
  private boolean accusedWithoutDefaults;

  public void count(Verdicts verdicts) {
    exchanges++;
    tokens += verdicts.tokens();
    clean += verdicts.clean;
    sampled += verdicts.sampled;
    unverifiable += verdicts.unverifiable();
    unreported += verdicts.unreported;
    verdicts.reasons.forEach(
        (reason, count) -> {
          boolean fits = reasons.size() < MAX_REASONS || reasons.containsKey(reason);
          reasons.merge(fits ? reason : Reason.of(reason).word(), count, Long::sum);
        });
    for (Verdicts.Finding finding : verdicts.findings()) {
      violations++;
      greedyViolations += finding.violation().getKind() == ViolationKind.GREEDY ? 1 : 0;
      accusedWithoutDefaults |= !verdicts.defaultsDeclared;
    }
    accused += verdicts.findings().isEmpty() ? 0 : 1;
  }

  public boolean hasExchanges() {
    return exchanges > 0;
  }

  public boolean hasViolations() {
    return violations > 0;
  }

  public boolean hasCleanTokens() {
    return clean > 0;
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
    print(out, "%s, %s", count(exchanges, "exchange"), count(tokens, "token"));
    print(out, "  %,11d clean", clean);
    print(out, "  %,11d %s", violations, violations == 1 ? "violation" : "violations");
    print(out, "  %,11d sampled, with nothing wrong seen", sampled);
    print(out, "  %,11d unverifiable", unverifiable);
    reasons.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .forEach(r -> print(out, "    %,11d %s: %s", r.getValue(), r.getKey(), why(r.getKey())));
    if (unreported > 0) {
      print(out, "  %,11d more greedy tokens came without logprobs", unreported);
    }
    long verified = clean + greedyViolations;
    long greedy = verified + unverifiable + unreported;
    if (greedy > 0) {
      // Rounded down, so that 100% means every token.
      print(out, "Coverage: %.1f%% of greedy tokens.", Math.floor(1000.0 * verified / greedy) / 10);
    }
    out.println(conclusion(greedy));
    if (accusedWithoutDefaults) {
      out.println(
          "No defaults are declared, and a server-side penalty looks just like this. To rule one"
              + " out, run `fleetwatch probe` on the server.");
    }
  }

  private String conclusion(long greedy) {
    if (violations > 0) {
      return "Found " + count(violations, "violation") + " in " + count(accused, "exchange") + ".";
    }
    if (clean > 0) {
      return "No violation in " + count(clean, "verified token") + ".";
    }
    return "Inconclusive: no token could be verified."
        + (greedy > unreported
            ? ""
            : " Record requests with temperature 0, logprobs on and top_logprobs 2.");
  }

  private static String why(String reason) {
    return switch (Reason.of(reason)) {
      case BLIND_LIST -> "the list could not show a better token; ask for top_logprobs 2";
      case NO_LOGPROB -> "the server gave no value, as under speculative decoding";
      case PENALTY -> "a penalty may lawfully change the best token";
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
