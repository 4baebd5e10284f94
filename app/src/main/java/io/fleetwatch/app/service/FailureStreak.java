package io.fleetwatch.app.service;

import java.time.Duration;

/** Counts failures that follow each other, for something that gives no sign of lasting success. */
final class FailureStreak {
  private static final Duration FORGOTTEN_AFTER = Duration.ofMinutes(2);

  private int failures;
  private long lastNanos = System.nanoTime();

  /** Notes one more, and returns how many there now are in a row. */
  synchronized int add() {
    long now = System.nanoTime();
    failures = now - lastNanos > FORGOTTEN_AFTER.toNanos() ? 1 : failures + 1;
    lastNanos = now;
    return failures;
  }
}
