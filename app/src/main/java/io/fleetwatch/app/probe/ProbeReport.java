package io.fleetwatch.app.probe;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.Leak;
import io.fleetwatch.producers.probe.ServerTraits;
import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
import io.fleetwatch.producers.probe.ServerTraits.SamplerTraits;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.audit.TemperatureEstimator.Estimate;
import io.fleetwatch.streams.audit.TemperatureEstimator.Temperature;
import io.fleetwatch.streams.audit.TemperatureEstimator.Unknown;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a probe's load showed, for a person or for a script. */
final class ProbeReport {
  private static final ObjectMapper JSON = new ObjectMapper();

  private ProbeReport() {}

  static ObjectNode json(ProbeResult result) {
    ServerTraits findings = result.findings;
    ObjectNode line =
        JSON.createObjectNode()
            .put("verified_tokens", result.verified())
            .put("violations", result.violations())
            .put("prompt_tokens", findings.promptTokens())
            .put("failed_requests", findings.failed())
            .put("out_of_time", findings.outOfTime())
            .put("one_alternative_blind", findings.oneAlternativeBlind());
    Estimate estimate = result.mixed.estimator.estimate();
    line.put(
        "estimated_temperature",
        estimate instanceof Temperature t ? Double.valueOf(t.value()) : null);
    line.set("defaults", JSON.valueToTree(result.defaults().orElse(null)));
    line.set("quiet", json(result.quiet));
    line.set("mixed", json(result.mixed));
    line.set("notes", JSON.valueToTree(notes(result)));
    line.put("waves", findings.waves().answered())
        .put("longest_prompt_tokens", findings.waves().longestTokens());
    line.set("ignored", JSON.valueToTree(findings.sampler().ignored()));
    line.set("refused", JSON.valueToTree(findings.sampler().refused()));
    line.set("leak", json(findings.waves().leak()));
    return line;
  }

  /** What stands between the target's name and the verdict. */
  static List<String> lines(ProbeResult result) {
    ServerTraits findings = result.findings;
    List<String> lines = new ArrayList<>();
    if (!VerdictSums.isEmpty(result.quiet.counts)) {
      lines.add("  Alone: " + counts(result.quiet));
    }
    if (!VerdictSums.isEmpty(result.mixed.counts)) {
      lines.add("  Mixed: " + counts(result.mixed));
    }
    if (findings.waves().longestTokens() > 0) {
      lines.add(
          String.format(
              Locale.ROOT,
              "         %,d waves with prompts of up to %,d tokens",
              findings.waves().answered(),
              findings.waves().longestTokens()));
    }
    if (findings.promptTokens() > 0) {
      lines.add(
          String.format(
              Locale.ROOT,
              "         %,d greedy requests with prompts of about %,d tokens, beside %,d sampled",
              findings.greedy(),
              findings.promptTokens(),
              findings.sampled()));
    }
    PhaseVerdicts accused = result.mixed.examples.isEmpty() ? result.quiet : result.mixed;
    accused.examples.forEach(violation -> lines.add("  " + example(violation)));
    notes(result).forEach(note -> lines.add("  " + note));
    result
        .defaults()
        .ifPresent(
            defaults -> {
              lines.add("  Configure this deployment with:");
              lines.add("    engine: " + result.profile.engine().word());
              lines.add("    defaults: " + yaml(defaults));
            });
    return lines;
  }

  static List<String> notes(ProbeResult result) {
    ServerTraits findings = result.findings;
    List<String> notes = new ArrayList<>();
    Estimate estimate = result.mixed.estimator.estimate();
    if (!(estimate instanceof Unknown)) {
      notes.add("The pattern in the greedy requests: " + estimate.describe() + ".");
    }
    Leak leak = findings.waves().leak();
    if (leak != null) {
      notes.add(LeakText.of(leak));
    }
    SamplerTraits sampler = findings.sampler();
    if (!sampler.ignored().isEmpty()) {
      notes.add(
          "This server ignores "
              + String.join(", ", sampler.ignored())
              + ", even in a request that is alone. That is no leak, and no failure by itself.");
    }
    if (!sampler.refused().isEmpty()) {
      notes.add(
          "The server refused requests with "
              + String.join(", ", sampler.refused())
              + ", so no neighbour had those.");
    }
    List<HiddenDefault> truncation = sampler.truncation();
    if (truncation == null && result.plan.depth().experiments() && findings.sampled() > 0) {
      notes.add(
          "Truncation defaults are unknown, because the server did not repeat a seeded reply.");
    }
    List<HiddenDefault> defaults = new ArrayList<>(findings.hiddenDefaults());
    defaults.addAll(truncation == null ? List.of() : truncation);
    for (HiddenDefault hidden : defaults) {
      notes.add(
          "Hidden default: the server applies %s%s when a request is silent%s."
              .formatted(
                  hidden.field(),
                  hidden.value() == null ? "" : " " + hidden.value(),
                  hidden.value() == null ? "; look up its value in the server's settings" : ""));
    }
    if (VerdictSums.greedyViolations(result.quiet.counts) > 0) {
      notes.add(
          findings.repeatsDeviation()
              ? "Requests sent alone stray the same way each time. Look for a server-side setting that a request can't turn off."
              : "Requests sent alone stray too. Either the server ignores temperature 0, or other clients' requests leak into ours.");
    }
    if (result.violations() > 0 && result.profile.engine() == Engine.OLLAMA) {
      notes.add(
          "Declaring repeat_penalty: 1 does not turn Ollama's penalty off. The Modelfile needs `PARAMETER repeat_penalty 1`.");
    }
    if (findings.oneAlternativeBlind()) {
      notes.add(
          "A list of one alternative is blind on this server. Clients must ask for 2 or more.");
    }
    if (findings.promptsShortened()) {
      notes.add(
          "The server refused longer prompts. These may be too short to be prefilled in chunks.");
    }
    if (findings.failed() > 0 && findings.promptTokens() > 0) {
      notes.add(findings.failed() + " requests failed, the first with: " + findings.firstFailure());
    }
    if (findings.outOfTime()) {
      notes.add("The time limit ended the probe early.");
    }
    return notes;
  }

  private static @Nullable ObjectNode json(@Nullable Leak leak) {
    if (leak == null) {
      return null;
    }
    ObjectNode json =
        JSON.createObjectNode()
            .put("requests", leak.wave().questions().size())
            .put("victim", leak.victim() + 1)
            .put("repeats", leak.repeats())
            .put("tries", leak.tries());
    ArrayNode sources = json.putArray("sources");
    for (Leak.Source source : leak.sources()) {
      sources
          .addObject()
          .put("request", source.index() + 1)
          .put("setting", source.field())
          .set("value", JSON.valueToTree(source.value()));
    }
    return json;
  }

  private static ObjectNode json(PhaseVerdicts tally) {
    ObjectNode counts =
        JSON.createObjectNode()
            .put("clean", tally.counts.getClean())
            .put("sampled", tally.counts.getSampled())
            .put("unreported", tally.counts.getUnreported());
    counts.set("violations", JSON.valueToTree(new TreeMap<>(tally.counts.getViolations())));
    return counts.set(
        "unverifiable", JSON.valueToTree(new TreeMap<>(tally.counts.getUnverifiable())));
  }

  private static String counts(PhaseVerdicts tally) {
    List<String> parts = new ArrayList<>();
    parts.add(String.format(Locale.ROOT, "%,d tokens clean", tally.counts.getClean()));
    new TreeMap<>(tally.counts.getViolations())
        .forEach(
            (kind, n) -> parts.add(String.format(Locale.ROOT, "%,d in violation of %s", n, kind)));
    new TreeMap<>(tally.counts.getUnverifiable())
        .forEach(
            (why, n) -> parts.add(String.format(Locale.ROOT, "%,d unverifiable (%s)", n, why)));
    if (tally.counts.getUnreported() > 0) {
      parts.add(String.format(Locale.ROOT, "%,d without logprobs", tally.counts.getUnreported()));
    }
    if (tally.counts.getSampled() > 0) {
      parts.add(String.format(Locale.ROOT, "%,d sampled", tally.counts.getSampled()));
    }
    return String.join(", ", parts);
  }

  private static String example(Violation violation) {
    return String.format(
        Locale.ROOT,
        "At position %d a greedy request took %s (%.2f) over %s (%.2f).",
        violation.getPosition(),
        quoted(violation.getToken()),
        violation.getLogprob(),
        quoted(violation.getBestToken()),
        violation.getBestLogprob());
  }

  private static String quoted(@Nullable String token) {
    return token == null ? "a token" : JSON.valueToTree(token).toString();
  }

  private static String yaml(Map<String, @Nullable Object> defaults) {
    return defaults.entrySet().stream()
        .map(field -> field.getKey() + ": " + Objects.requireNonNullElse(field.getValue(), "VALUE"))
        .collect(joining(", ", "{", "}"));
  }
}
