package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.probe.ServerTraits.HiddenDefault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the truncation that a server applies when a request is silent. Lists are too short to show
 * where it cuts. But with a seed, a hot request draws the same tokens only if it is cut the same
 * way.
 */
final class TruncationDefaults {
  /** Close values can agree on one reply by chance, and hardly on three. */
  private static final int SEEDS = 3;

  /** The values that models and servers ship with, commonest first. */
  private static final Map<String, List<Number>> USUAL =
      Map.of(
          "top_k", List.of(40, 20, 50, 64, 100, 10, 5, 30),
          "top_p", List.of(0.95, 0.9, 0.8, 0.7, 0.85, 0.92, 0.98, 0.75, 0.6, 0.5),
          "min_p", List.of(0.05, 0.1, 0.01, 0.02, 0.15, 0.2));

  /**
   * llama.cpp fails a reply that is not UTF-8, which is as much a sign of the draws as the tokens
   * are.
   */
  private record Outcome(List<String> tokens, @Nullable String failure) {
    Outcome(Answer answer) {
      this(answer.spellings(), answer.failure());
    }
  }

  private final Caller caller;
  private final Map<String, Number> neutral;
  private final Question open;
  private final Map<Question, Outcome> heard = new HashMap<>();

  TruncationDefaults(Caller caller, Map<String, Number> neutral, Question greedy) {
    this.caller = caller;
    this.neutral = neutral;
    this.open = greedy.with(neutral).with(Map.of(Question.TEMPERATURE, 1.5));
  }

  /** Null if the server's seeded replies don't repeat, so that nothing can be told. */
  @Nullable List<HiddenDefault> find() throws InterruptedException {
    Outcome first = outcome(open, 0);
    boolean drew = !first.tokens.isEmpty() || String.valueOf(first.failure).startsWith("HTTP 500");
    if (!drew || !first.equals(new Outcome(caller.ask(seeded(open, 0))))) {
      return null;
    }
    List<HiddenDefault> found = new ArrayList<>();
    for (String field : new TreeSet<>(neutral.keySet())) {
      if (!outcome(open.without(field), 0).equals(first)) {
        found.add(new HiddenDefault(field, valueOf(field)));
      }
    }
    return caller.outOfTime() ? null : found;
  }

  private @Nullable Number valueOf(String field) throws InterruptedException {
    for (Number value : USUAL.getOrDefault(field, List.of())) {
      if (agree(open.without(field), open.with(Map.of(field, value)))) {
        return value;
      }
    }
    return null;
  }

  private boolean agree(Question one, Question other) throws InterruptedException {
    boolean answered = false;
    for (int seed = 0; seed < SEEDS; seed++) {
      if (!outcome(one, seed).equals(outcome(other, seed))) {
        return false;
      }
      answered |= !outcome(one, seed).tokens.isEmpty();
    }
    return answered;
  }

  private Outcome outcome(Question question, int seed) throws InterruptedException {
    Question seeded = seeded(question, seed);
    Outcome outcome = heard.get(seeded);
    if (outcome == null) {
      outcome = new Outcome(caller.ask(seeded));
      heard.put(seeded, outcome);
    }
    return outcome;
  }

  private static Question seeded(Question question, int seed) {
    return question.with(Map.of("seed", seed + 1));
  }
}
