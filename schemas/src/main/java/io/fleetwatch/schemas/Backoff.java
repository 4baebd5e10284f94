package io.fleetwatch.schemas;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** A pause that doubles with each failure, less up to a fifth so that instances drift apart. */
public record Backoff(Duration first, Duration longest) {
  /** The pause after this many failures in a row, counted from 1. */
  public Duration after(int failures) {
    double millis =
        Math.min(Math.scalb((double) first.toMillis(), failures - 1), (double) longest.toMillis());
    return Duration.ofMillis(Math.round(millis * ThreadLocalRandom.current().nextDouble(0.8, 1)));
  }
}
