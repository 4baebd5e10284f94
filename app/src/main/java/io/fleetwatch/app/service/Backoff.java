package io.fleetwatch.app.service;

import io.fleetwatch.schemas.registry.RegistryException;
import io.fleetwatch.streams.plumbing.Intake;
import java.time.Duration;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.RetriableException;

/** Which failures are worth waiting out, and for how long. */
final class Backoff {
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration LONGEST = Duration.ofSeconds(8);
  private static final Duration FORGOTTEN_AFTER = Duration.ofMinutes(2);

  private Duration pause = FIRST;
  private long lastFailure = System.nanoTime();

  /** The pause after one more failure. It doubles while failures follow each other. */
  synchronized Duration next() {
    long now = System.nanoTime();
    Duration current = now - lastFailure > FORGOTTEN_AFTER.toNanos() ? FIRST : pause;
    lastFailure = now;
    pause = current.compareTo(LONGEST) < 0 ? current.multipliedBy(2) : LONGEST;
    return current;
  }

  /** Whether Kafka or the registry is away, as opposed to refusing us. */
  static boolean isTemporary(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RegistryException registry) {
        return registry.isTemporary();
      }
      // Brokers that start along with us are at first too few, or have no names in DNS.
      if (cause instanceof RetriableException
          || cause instanceof InvalidReplicationFactorException
          || (cause instanceof ConfigException
              && String.valueOf(cause.getMessage()).contains("No resolvable bootstrap"))) {
        return true;
      }
    }
    return Intake.isOutage(failure);
  }
}
