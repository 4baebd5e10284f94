package io.fleetwatch.app.probe;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.probe.Plan;
import io.fleetwatch.producers.probe.ServerTraits;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.util.LinkedHashMap;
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
    if (violations() > 0) {
      return ProbeVerdict.FAIL;
    }
    return doubt().isPresent() ? ProbeVerdict.INCONCLUSIVE : ProbeVerdict.PASS;
  }

  /** The verdict's grounds, as a sentence. */
  String reason() {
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
        || (findings.hiddenDefaults().isEmpty() && quiet.counts.getClean() < MIN_VERIFIED)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> defaults = new LinkedHashMap<>();
    if (profile.defaults() != null) {
      defaults.putAll(new TreeMap<>(profile.defaults()));
    }
    findings.hiddenDefaults().forEach(hidden -> defaults.put(hidden.field(), hidden.value()));
    return Optional.of(defaults);
  }

  /** Why the absence of violations proves too little, if it does. */
  private Optional<String> doubt() {
    if (!findings.outOfTime() && findings.greedy() < 0.9 * plan.requests()) {
      return Optional.of("requests failed: " + findings.firstFailure());
    }
    if (mixed.counts.getClean() < MIN_VERIFIED) {
      return Optional.of(
          "%s tokens were verified beside sampled requests, and a pass takes %s: %s."
              .formatted(mixed.counts.getClean(), MIN_VERIFIED, whyFew()));
    }
    if (findings.sampled() == 0) {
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
    if (mixed.counts.getUnreported() > mixed.counts.getClean()) {
      return "the server returned no logprobs";
    }
    if (VerdictSums.unverifiable(mixed.counts) > mixed.counts.getClean()) {
      return "the rest are unverifiable ("
          + String.join(", ", new TreeMap<>(mixed.counts.getUnverifiable()).keySet())
          + ")";
    }
    return findings.outOfTime() ? "time ran out" : "ask for more requests or tokens";
  }
}
