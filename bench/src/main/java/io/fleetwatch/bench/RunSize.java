package io.fleetwatch.bench;

import java.time.Duration;

/**
 * How much work a run does.
 *
 * @param warmUps rounds before the first scenario of tokens, while the compilers are at work. Later
 *     scenarios get a quarter as many
 * @param longRounds measured rounds of tokens, studies and commands, which take the most time
 * @param rounds measured rounds of each other comparison
 * @param coldStarts new JVMs on each side of the comparison of latency
 * @param tokens tokens in each scenario's topic
 * @param spell the length of a round that is bounded by time
 * @param fleetEvents events in a round of the lag topology
 * @param historyMinutes how much history its fleets have, in the base case
 * @param leaks leaks whose way to the webhook is timed
 * @param fileMegabytes the size of the smaller input to {@code check}
 */
record RunSize(
    String name,
    int warmUps,
    int longRounds,
    int rounds,
    int coldStarts,
    int tokens,
    Duration spell,
    int fleetEvents,
    int historyMinutes,
    int leaks,
    int fileMegabytes) {
  static final RunSize SMOKE =
      new RunSize("smoke", 0, 1, 1, 1, 1_200_000, Duration.ofSeconds(1), 3_000, 6, 1, 2);
  static final RunSize QUICK =
      new RunSize("quick", 2, 1, 3, 1, 12_000_000, Duration.ofSeconds(2), 6_000, 12, 7, 100);
  static final RunSize FULL =
      new RunSize("full", 4, 3, 5, 5, 24_000_000, Duration.ofSeconds(4), 18_000, 45, 21, 100);

  /** The runs in the smaller study. */
  int studyRuns() {
    return equals(SMOKE) ? 30 : 300;
  }

  /** Warm-ups have negative numbers. */
  static String nameOf(int round) {
    return round < 0 ? "warm-up" : "round " + (round + 1);
  }
}
