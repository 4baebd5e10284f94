package io.fleetwatch.app.silences;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.config.Durations;
import io.fleetwatch.app.web.ApiError;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.Silence;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Reads a request for a silence. A misspelt one would silence nothing, so it is refused. */
final class NewSilence {
  private static final Duration LONGEST = Duration.ofDays(30);
  private static final int LONGEST_TEXT = 500;
  private static final List<String> MATCHABLE =
      List.of(
          Silences.KIND,
          "deployment",
          "model",
          "resource",
          "region",
          "account",
          "topic",
          "study",
          "namespace");
  private static final List<String> KINDS =
      Stream.of(AlertKind.values()).map(Records::word).toList();

  private NewSilence() {}

  static Silence of(JsonNode body, Instant now) {
    return new Silence(
        UUID.randomUUID().toString(),
        match(body.path("match")),
        text(body.path("reason"), "reason"),
        now,
        now.plus(length(text(body.path("for"), "for"))));
  }

  private static Map<String, String> match(JsonNode given) {
    Map<String, String> match = new TreeMap<>();
    for (Map.Entry<String, JsonNode> entry : given.properties()) {
      requireAmong(MATCHABLE, entry.getKey(), "A silence can't match on");
      match.put(entry.getKey(), text(entry.getValue(), "match." + entry.getKey()));
    }
    if (match.isEmpty()) {
      throw new ApiError(
          400, "`match` must name a kind or a label, such as {\"resource\": \"llm/chat\"}.");
    }
    if (match.containsKey(Silences.KIND)) {
      requireAmong(KINDS, match.get(Silences.KIND), "There is no kind of alert called");
    }
    return match;
  }

  private static void requireAmong(List<String> known, String given, String lead) {
    if (!known.contains(given)) {
      throw new ApiError(
          400, "%s `%s`. Use one of %s.".formatted(lead, given, String.join(", ", known)));
    }
  }

  private static Duration length(String text) {
    Duration length;
    try {
      length = Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw new ApiError(400, "`for` " + e.getMessage() + ".");
    }
    if (length.toSeconds() < 1 || length.compareTo(LONGEST) > 0) {
      throw new ApiError(400, "`for` must be from 1s to " + LONGEST.toDays() + "d.");
    }
    return length;
  }

  private static String text(JsonNode value, String name) {
    if (!value.isTextual() || value.asText().isBlank() || value.asText().length() > LONGEST_TEXT) {
      throw new ApiError(
          400, "`%s` must be a text of 1 to %d characters.".formatted(name, LONGEST_TEXT));
    }
    return value.asText();
  }
}
