package io.fleetwatch.producers.probe;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request of a probe. {@code settings} are request fields, such as {@code temperature}. */
public record Question(
    String prompt, int maxTokens, int alternatives, Map<String, Object> settings) {
  static final String TEMPERATURE = "temperature";

  private static final ObjectMapper JSON = new ObjectMapper();

  /** Enough to estimate a leaked temperature, and within every server's limit. */
  private static final int ALTERNATIVES = 5;

  static Question greedy(String prompt, int maxTokens) {
    return new Question(prompt, maxTokens, ALTERNATIVES, Map.of(TEMPERATURE, 0));
  }

  public boolean isGreedy() {
    return settings.get(TEMPERATURE) instanceof Number number && number.doubleValue() == 0;
  }

  Question with(Map<String, ?> more) {
    Map<String, Object> all = new LinkedHashMap<>(settings);
    all.putAll(more);
    return new Question(prompt, maxTokens, alternatives, all);
  }

  Question without(String field) {
    Map<String, Object> rest = new LinkedHashMap<>(settings);
    rest.remove(field);
    return new Question(prompt, maxTokens, alternatives, rest);
  }

  Question listing(int otherAlternatives) {
    return new Question(prompt, maxTokens, otherAlternatives, settings);
  }

  Question asking(String otherPrompt) {
    return new Question(otherPrompt, maxTokens, alternatives, settings);
  }

  /** The request's body. */
  ObjectNode json(@Nullable String model, boolean chat) {
    ObjectNode body = JSON.createObjectNode();
    if (model != null) {
      body.put("model", model);
    }
    body.put("max_tokens", maxTokens);
    settings.forEach((field, value) -> body.set(field, JSON.valueToTree(value)));
    if (chat) {
      body.put("logprobs", true).put("top_logprobs", alternatives);
      body.putArray("messages").addObject().put("role", "user").put("content", prompt);
    } else {
      body.put("logprobs", alternatives).put("prompt", prompt);
    }
    return body;
  }
}
