package io.fleetwatch.producers.probe;

import java.time.Duration;
import java.time.Instant;

/** Finds how many words make a number of tokens, and how many the server takes. */
final class PromptSizer {
  private static final int MEASURED_WORDS = 64;

  /**
   * A length that the server took.
   *
   * @param tokens by the server's count, if it gives one
   * @param shortened whether it refused the length that was wanted
   * @param prefill how long it needed
   */
  record Size(int words, int tokens, boolean shortened, Duration prefill) {}

  private final Caller caller;
  private final Prompts prompts;
  private final int maxTokens;
  private final int shortTokens;
  private final double perWord;
  private int trials;

  /** {@code shortTokens} is the server's count for a short prompt, or 0. */
  PromptSizer(Caller caller, Prompts prompts, int maxTokens, int shortTokens)
      throws InterruptedException {
    this.caller = caller;
    this.prompts = prompts;
    this.maxTokens = maxTokens;
    int longer = caller.ask(trial(Prompts.SHORT + MEASURED_WORDS)).promptTokens();
    boolean counted = shortTokens > 0 && longer > shortTokens;
    this.perWord = counted ? (longer - shortTokens) / (double) MEASURED_WORDS : 1;
    this.shortTokens = counted ? shortTokens : Prompts.SHORT;
  }

  /** The wanted length, multiplied by {@code backOff} for as long as the server refuses it. */
  Size fit(int wanted, double backOff) throws InterruptedException {
    int first = Math.max(1, Prompts.SHORT + (int) Math.ceil((wanted - shortTokens) / perWord));
    for (int words = first; ; words = (int) (words * backOff)) {
      // With room to spare, since prompts of as many words differ a little in tokens.
      int room = Math.min(maxTokens + words / 16, Plan.MAX_TOKENS);
      Instant start = caller.now();
      Answer answer = caller.ask(trial(words + (int) (room / perWord)));
      if (answer.ok() || words <= Prompts.SHORT || caller.outOfTime()) {
        return new Size(words, tokens(words), words < first, Duration.between(start, caller.now()));
      }
    }
  }

  int tokens(int words) {
    return (int) Math.round((words - Prompts.SHORT) * perWord) + shortTokens;
  }

  private Question trial(int words) {
    return Question.greedy(Prompts.renumbered(prompts.prompt("size", trials++, words)), 1);
  }
}
