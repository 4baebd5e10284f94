package io.fleetwatch.producers.probe;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An emitted token and its list, by spelling. The audit needs only values, so its records have no
 * such lists.
 *
 * @param listed finite logprobs; of two tokens with one spelling, the likelier
 */
record SpelledToken(String text, Map<String, Double> listed) {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  /** The tokens of a whole reply in OpenAI's chat or completions shape; none for any other. */
  static List<SpelledToken> allIn(byte[] reply) {
    JsonNode logprobs;
    try {
      logprobs = JSON.readTree(reply).at("/choices/0/logprobs");
    } catch (IOException notJson) {
      return List.of();
    }
    List<SpelledToken> tokens = new ArrayList<>();
    for (String part : List.of("reasoning_content", "content")) {
      for (JsonNode entry : logprobs.path(part)) {
        Map<String, Double> listed = new HashMap<>();
        entry
            .path("top_logprobs")
            .forEach(rival -> list(listed, rival.path("token").asText(), rival.path("logprob")));
        tokens.add(new SpelledToken(entry.path("token").asText(), listed));
      }
    }
    if (tokens.isEmpty()) {
      for (JsonNode text : logprobs.path("tokens")) {
        Map<String, Double> listed = new HashMap<>();
        logprobs
            .path("top_logprobs")
            .path(tokens.size())
            .forEachEntry((rival, value) -> list(listed, rival, value));
        tokens.add(new SpelledToken(text.asText(), listed));
      }
    }
    return tokens;
  }

  boolean beatsItsRivals() {
    Double own = listed.get(text);
    return own != null
        && listed.size() > 1
        && listed.values().stream().allMatch(value -> value <= own);
  }

  private static void list(Map<String, Double> listed, String text, JsonNode value) {
    if (value.isNumber() && Float.isFinite(value.floatValue())) {
      listed.merge(text, value.asDouble(), Math::max);
    }
  }
}
