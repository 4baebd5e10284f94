package io.fleetwatch.app.receivers;

import io.fleetwatch.schemas.alerts.Alert;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** All that is particular to one type of receiver. Register it in {@link ReceiverType}. */
public interface ReceiverFormat {
  /**
   * What a message may use besides the alert.
   *
   * @param signer present if the format {@link #isSigned} and a secret is set
   * @param now the time of this attempt
   */
  record Context(Links links, @Nullable Signer signer, Instant now) {}

  /** The request that tells of an alert that has fired, changed severity or resolved. */
  Message of(Alert alert, Context context);

  /** Where to post, given the path of the configured URL. */
  default String path(String configured) {
    return configured;
  }

  /** The least time between two messages. */
  default Duration pace() {
    return Duration.ZERO;
  }

  /** Whether its entry may have a {@code bearer_token}. */
  default boolean takesBearerToken() {
    return true;
  }

  /** Whether its entry may have a {@code signing_secret}. */
  default boolean isSigned() {
    return false;
  }
}
