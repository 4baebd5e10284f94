package io.fleetwatch.app.notify;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** How long to leave a receiver alone after it has failed. */
final class Backoff {
  private static final Duration FIRST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofSeconds(30);

  /** One mistaken header must not silence a receiver for the day. */
  private static final Duration LONGEST_ASKED = Duration.ofMinutes(15);

  private Backoff() {}

  /**
   * Doubles with each failure, less up to a fifth so that instances drift apart.
   *
   * @param failures how many in a row, from 1
   * @param asked the receiver's Retry-After, or zero
   */
  static Duration after(int failures, Duration asked) {
    long doubled = Math.min(FIRST.toMillis() << Math.min(failures - 1, 20), LONGEST.toMillis());
    long jittered = doubled - ThreadLocalRandom.current().nextLong(doubled / 5);
    return Duration.ofMillis(
        Math.max(jittered, Math.min(asked.toMillis(), LONGEST_ASKED.toMillis())));
  }
}
