package io.fleetwatch.app.probe;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.probe.ServerTraits;
import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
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

/** A probe's result, for a person or for a script. Both forms are safe to print. */
public final class ProbeReport {
  private static final ObjectMapper JSON = new ObjectMapper();

  private ProbeReport() {}

  public static String json(ProbeResult result) {
    ServerTraits findings = result.findings;
    ObjectNode line =
        JSON.createObjectNode()
            .put("target", result.target)
            .put("verdict", result.verdict().word())
            .put("reason", result.reason())
            .put("engine", result.profile.engine().word())
            .put("model", result.plan.model())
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
    return Terminal.json(line);
  }

  public static String text(ProbeResult result) {
    ServerTraits findings = result.findings;
    List<String> lines = new ArrayList<>();
    lines.add(
        result.target + (result.plan.model() == null ? "" : ", model " + result.plan.model()));
    if (findings.promptTokens() > 0) {
      lines.add("  Alone: " + counts(result.quiet));
      lines.add("  Mixed: " + counts(result.mixed));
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
    lines.add(result.verdict() + ": " + result.reason());
    return lines.stream().map(Terminal::text).collect(joining("\n"));
  }

  static List<String> notes(ProbeResult result) {
    ServerTraits findings = result.findings;
    List<String> notes = new ArrayList<>();
    Estimate estimate = result.mixed.estimator.estimate();
    if (!(estimate instanceof Unknown)) {
      notes.add("The pattern in the greedy requests: " + estimate.describe() + ".");
    }
    for (HiddenDefault hidden : findings.hiddenDefaults()) {
      notes.add(
          "Hidden default: the server applies %s%s when a request is silent%s."
              .formatted(
                  hidden.field(),
                  hidden.value() == null ? "" : " " + hidden.value(),
                  hidden.value() == null ? "; look up its value in the server's settings" : ""));
    }
    if (VerdictSums.violations(result.quiet.counts) > 0) {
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
