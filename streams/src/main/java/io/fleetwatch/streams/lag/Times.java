package io.fleetwatch.streams.lag;

import java.time.Duration;
import java.time.Instant;

/** The ends of a timeline, and arithmetic on the instants between them. */
final class Times {
  static final Instant BEGINNING = Instant.EPOCH;
  static final Instant FOREVER = Instant.parse("9999-01-01T00:00:00Z");

  private Times() {}

  static Instant min(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  static Instant max(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }

  static Duration shorter(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }

  static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) > 0 ? a : b;
  }

  static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
  }

  static Instant plus(Instant time, double seconds) {
    return time.plusMillis(Math.round(seconds * 1000));
  }
}
