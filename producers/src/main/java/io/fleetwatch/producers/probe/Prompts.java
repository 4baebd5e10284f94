package io.fleetwatch.producers.probe;

import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Made-up prompts. Each differs from its first word on, so no prefix cache can spare its prefill.
 */
final class Prompts {
  /** The words in a prompt that needn't be long. */
  static final int SHORT = 24;

  private static final List<String> WORDS =
      List.of(
          ("harbor lantern meadow copper window garden winter market bridge letter engine forest"
                  + " island candle mirror valley pocket thunder ladder basket station river cloud"
                  + " paper shadow village morning captain orchard journey silver kitchen")
              .split(" "));

  /** Open-ended, so that many tokens have close rivals, and repetitive, so that penalties bite. */
  private static final String TASK =
      "\nWrite a long, surprising story that uses these words again and again.\n";

  private final long seed;

  Prompts(long seed) {
    this.seed = seed;
  }

  /**
   * With another first word, whatever the seed, so that no earlier run's cache spares its prefill.
   */
  static String renumbered(String prompt) {
    return prompt.replaceFirst(
        "^\\d* ?", ThreadLocalRandom.current().nextInt(100_000, 1_000_000) + " ");
  }

  /** Without the first half of its words. */
  static String halved(String prompt) {
    return prompt.substring(prompt.indexOf(' ', prompt.length() / 2) + 1);
  }

  /** The same for the same series, number and length. */
  String prompt(String series, int number, int words) {
    SplittableRandom random =
        new SplittableRandom((seed * 31 + series.hashCode()) * 1_000_003 + number);
    StringBuilder text = new StringBuilder().append(random.nextInt(1_000_000));
    for (int i = 0; i < words; i++) {
      text.append(' ').append(WORDS.get(random.nextInt(WORDS.size())));
    }
    return text.append(TASK).toString();
  }
}
