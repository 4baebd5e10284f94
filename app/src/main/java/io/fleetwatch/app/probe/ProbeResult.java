package io.fleetwatch.app.probe;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.ServerTraits;
import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one probe of one target showed, and the verdict that follows from it. */
public final class ProbeResult {
  /** Fewer clean tokens than this are too few to pass on. */
  static final int MIN_VERIFIED = 100;

  /** Among this many sampled tokens, some are sure not to be the best. */
  private static final int ENOUGH_SAMPLED = 300;

  /** One loop at a high temperature may be chance. */
  private static final int LEAST_LOOPS = 3;

  private static final double LEAST_ANSWERED = 0.9;
  private static final double LEAST_COVERAGE = 0.5;

  final String target;
  final DeploymentProfile profile;
  final Plan plan;
  final ServerTraits findings;
  final PhaseVerdicts quiet;
  final PhaseVerdicts mixed;

  ProbeResult(
      String target,
      DeploymentProfile profile,
      Plan plan,
      ServerTraits findings,
      PhaseVerdicts quiet,
      PhaseVerdicts mixed) {
    this.target = target;
    this.profile = profile;
    this.plan = plan;
    this.findings = findings;
    this.quiet = quiet;
    this.mixed = mixed;
  }

  public ProbeVerdict verdict() {
    if (violations() > 0 || degeneracy().isPresent()) {
      return ProbeVerdict.FAIL;
    }
    return doubt().isPresent() ? ProbeVerdict.INCONCLUSIVE : ProbeVerdict.PASS;
  }

  /** The verdict's grounds, as a sentence. */
  String reason() {
    Optional<String> degeneracy = degeneracy();
    if (degeneracy.isPresent()) {
      return "the output is degenerate: " + degeneracy.get();
    }
    if (violations() > 0) {
      return String.format(
          Locale.ROOT,
          "%,d %s in %,d verified tokens%s.",
          violations(),
          violations() == 1 ? "violation" : "violations",
          verified(),
          VerdictSums.violations(quiet.counts) == 0 && quiet.counts.getClean() > 0
              ? ", and none while requests ran alone"
              : "");
    }
    return doubt()
        .orElseGet(
            () ->
                String.format(
                    Locale.ROOT,
                    "no violation in %,d verified tokens, %,d of them beside sampled requests.",
                    verified(),
                    mixed.counts.getClean()));
  }

  /** How the output is no working model's, if it is not. */
  Optional<String> degeneracy() {
    String kind = Records.word(ViolationKind.DEGENERATE);
    long tokens =
        quiet.counts.getViolations().getOrDefault(kind, 0L)
            + mixed.counts.getViolations().getOrDefault(kind, 0L);
    if (tokens > 0) {
      return Optional.of(
          String.format(
              Locale.ROOT, "%,d tokens came from logprobs that are NaN or all the same.", tokens));
    }
    if (findings.nanRefusal() != null) {
      return Optional.of("the server computed NaN, and answered " + findings.nanRefusal());
    }
    int loops = findings.sampler().loops();
    int replies = findings.sampler().hotReplies();
    return loops >= LEAST_LOOPS && 2 * loops > replies
        ? Optional.of(
            "%s of %s replies end in a loop, even at a high temperature.".formatted(loops, replies))
        : Optional.empty();
  }

  long verified() {
    return quiet.verified() + mixed.verified();
  }

  long violations() {
    return VerdictSums.violations(quiet.counts) + VerdictSums.violations(mixed.counts);
  }

  /**
   * What the deployment should declare, with null for a value that wasn't found. Empty unless the
   * quiet requests settle it, since declaring turns a deployment's warnings into pages.
   */
  Optional<Map<String, @Nullable Object>> defaults() {
    if (!findings.defaultsKnown()
        || listsNeverRevealed()
        || degeneracy().isPresent()
        || (findings.hiddenDefaults().isEmpty() && quiet.counts.getClean() < MIN_VERIFIED)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> defaults = new LinkedHashMap<>();
    if (profile.defaults() != null) {
      defaults.putAll(new TreeMap<>(profile.defaults()));
    }
    findings.hiddenDefaults().forEach(hidden -> defaults.put(hidden.field(), hidden.value()));
    requireNonNullElse(findings.sampler().truncation(), List.<HiddenDefault>of()).stream()
        .filter(cut -> cut.value() != null)
        .forEach(cut -> defaults.put(cut.field(), cut.value()));
    return Optional.of(defaults);
  }

  /** Why the absence of violations proves too little, if it does. */
  private Optional<String> doubt() {
    if (findings.sampler().withheld()) {
      return Optional.of(
          "no sampled request was sent, because one crashes vllm-gaudi if it uses speculative decoding. If it does not, add --allow-sampled (for a canary, allow_sampled: true).");
    }
    int waves = findings.waves().answered();
    boolean wavesMissing = waves < LEAST_ANSWERED * plan.depth().waves();
    if (!findings.outOfTime()
        && (wavesMissing || findings.greedy() < LEAST_ANSWERED * plan.requests())) {
      return Optional.of("requests failed: " + findings.firstFailure());
    }
    if (mixed.counts.getClean() < MIN_VERIFIED) {
      return Optional.of(
          "%s tokens were verified beside sampled requests, and a pass takes %s: %s."
              .formatted(mixed.counts.getClean(), MIN_VERIFIED, whyFew()));
    }
    Double coverage = VerdictSums.coverage(mixed.counts);
    if (coverage != null && coverage < LEAST_COVERAGE) {
      return Optional.of(
          String.format(
              Locale.ROOT,
              "only %.0f%% of the greedy tokens could be verified: %s.",
              100 * coverage,
              whyFew()));
    }
    if (wavesMissing) {
      return Optional.of(
          "time ran out after %s of %s waves. Raise --time-limit, or lower --prompt-tokens."
              .formatted(waves, plan.depth().waves()));
    }
    if (findings.sampled() == 0 && findings.outOfTime()) {
      return Optional.of(
          "time ran out before the mixed load. Raise --time-limit, or lower --prompt-tokens.");
    }
    if (findings.sampled() == 0 && plan.requests() > 0) {
      return Optional.of("no sampled request was answered, so the greedy ones had no neighbours.");
    }
    if (listsNeverRevealed()) {
      return Optional.of(
          "no sampled token's list held a better one, so the lists are blind or the server never samples.");
    }
    return Optional.empty();
  }

  private boolean listsNeverRevealed() {
    return mixed.counts.getSampled() >= ENOUGH_SAMPLED && mixed.outranked == 0;
  }

  private String whyFew() {
    long unverifiable = VerdictSums.unverifiable(mixed.counts);
    if (mixed.counts.getUnreported() > unverifiable) {
      return "the server returned no logprobs";
    }
    if (unverifiable > 0 && !findings.outOfTime()) {
      return "the rest are unverifiable ("
          + String.join(", ", new TreeMap<>(mixed.counts.getUnverifiable()).keySet())
          + ")";
    }
    return findings.outOfTime() ? "time ran out" : "ask for more requests or tokens";
  }
}
