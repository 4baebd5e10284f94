package io.fleetwatch.producers.probe;

import java.util.LinkedHashMap;
import java.util.Map;

/** One request of a probe. {@code settings} are request fields, such as {@code temperature}. */
record Question(String prompt, int maxTokens, int alternatives, Map<String, Number> settings) {
  /** Enough to estimate a leaked temperature, and within every server's limit. */
  private static final int ALTERNATIVES = 5;

  static Question greedy(String prompt, int maxTokens) {
    return new Question(prompt, maxTokens, ALTERNATIVES, Map.of("temperature", 0));
  }

  Question with(Map<String, ? extends Number> more) {
    Map<String, Number> all = new LinkedHashMap<>(settings);
    all.putAll(more);
    return new Question(prompt, maxTokens, alternatives, all);
  }

  Question listing(int otherAlternatives) {
    return new Question(prompt, maxTokens, otherAlternatives, settings);
  }
}
