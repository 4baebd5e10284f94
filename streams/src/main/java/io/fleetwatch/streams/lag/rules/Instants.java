package io.fleetwatch.streams.lag.rules;

import java.time.Duration;
import java.time.Instant;

/** The ends of a timeline, and arithmetic on the instants between them. */
public final class Instants {
  public static final Instant BEGINNING = Instant.EPOCH;
  public static final Instant FOREVER = Instant.parse("9999-01-01T00:00:00Z");

  private Instants() {}

  public static Instant min(Instant a, Instant b) {
    return a.isBefore(b) ? a : b;
  }

  public static Instant max(Instant a, Instant b) {
    return a.isAfter(b) ? a : b;
  }

  public static Duration shorter(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }

  public static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) > 0 ? a : b;
  }

  public static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
  }

  public static Instant plus(Instant time, double seconds) {
    return time.plusMillis(Math.round(seconds * 1000));
  }
}
