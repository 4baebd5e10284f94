package io.fleetwatch.streams.alerts;

import java.time.Duration;

/**
 * When dead letters raise an alert.
 *
 * @param threshold how many of one topic's dead letters, with no quiet spell between them, fire it
 * @param quiet how long a spell without one resolves it
 */
public record DeadLetterSettings(int threshold, Duration quiet) {
  public static final DeadLetterSettings DEFAULT =
      new DeadLetterSettings(1, Duration.ofMinutes(15));
}
