package io.fleetwatch.app.probe;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.streams.drift.Drift;
import io.fleetwatch.streams.drift.DriftRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A server's answers beside a saved release's, and the verdict that follows.
 *
 * @param failure why the first of the server's requests failed, if any did
 */
record ReleaseComparison(
    DriftRule rule, AnswerSheet saved, AnswerSheet now, Drift drift, @Nullable String failure) {
  ReleaseComparison(DriftRule rule, AnswerSheet saved, AnswerSheet now, @Nullable String failure) {
    this(rule, saved, now, rule.compare(saved, now), failure);
  }

  ProbeVerdict verdict() {
    return switch (drift.finding()) {
      case SAME -> ProbeVerdict.PASS;
      case DIFFERENT -> ProbeVerdict.FAIL;
      case TOO_FEW, UNCLEAR -> ProbeVerdict.INCONCLUSIVE;
    };
  }

  String reason() {
    return switch (drift.finding()) {
      case SAME -> "the server computes what the saved release did.";
      case DIFFERENT ->
          "the server computes something else than the saved release. Likely cause: "
              + Objects.requireNonNull(drift.cause()).phrase()
              + ".";
      case TOO_FEW -> tooFew(failure);
      case UNCLEAR ->
          "the server is too noisy to show that it matches the saved release, or only a few prompts differ. Aim at one replica, or raise --least-effect.";
    };
  }

  static String tooFew(@Nullable String failure) {
    return "too few of the fixed prompts were answered with logprobs that can be compared"
        + (failure == null ? "." : ": " + failure);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    if (drift.finding() != Drift.Finding.TOO_FEW) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  Distance from the saved release: %.3f over %d prompts (%s counts as drift). Own noise: %.3f then, %.3f now.",
              drift.distance(),
              drift.prompts(),
              rule.leastEffect(),
              drift.referenceNoise(),
              drift.noise()));
    }
    if (drift.cause() == Drift.Cause.TEMPLATE) {
      lines.add(
          String.format(
              Locale.ROOT,
              "  The same prompts now count %+.1f tokens.",
              drift.promptTokenChange()));
    }
    if (!now.getAnswers().isEmpty()) {
      changed(lines, "model", saved.getModel(), now.getModel());
      changed(lines, "fingerprint", saved.getFingerprint(), now.getFingerprint());
    }
    return lines;
  }

  ObjectNode json() {
    Drift.Cause cause = drift.cause();
    boolean measured = drift.finding() != Drift.Finding.TOO_FEW;
    return JsonNodeFactory.instance
        .objectNode()
        .put("finding", drift.finding().name().toLowerCase(Locale.ROOT))
        .put("cause", cause == null ? null : cause.word())
        .put("distance", measured ? (Double) drift.distance() : null)
        .put("noise", measured ? (Double) drift.noise() : null)
        .put("saved_noise", measured ? (Double) drift.referenceNoise() : null)
        .put("prompt_token_change", measured ? (Double) drift.promptTokenChange() : null)
        .put("least_effect", rule.leastEffect())
        .put("prompts", drift.prompts());
  }

  private static void changed(
      List<String> lines, String what, @Nullable String before, @Nullable String after) {
    if (!Objects.equals(before, after)) {
      lines.add(
          "  The %s was %s, and is now %s."
              .formatted(
                  what,
                  Objects.requireNonNullElse(before, "not given"),
                  Objects.requireNonNullElse(after, "not given")));
    }
  }
}
