package io.fleetwatch.app.service;

import java.util.Optional;

/** Something that the service starts, asks for readiness, and stops. */
interface Part extends AutoCloseable {
  /** For a job with nothing configured, or nothing to stop. */
  Part NONE = () -> {};

  /** What it is waiting for, if it is not ready. This must not block. */
  default Optional<String> waitingFor() {
    return Optional.empty();
  }

  /** Why it is down, if it has failed and not yet recovered. This must not block. */
  default Optional<PartFailure> failure() {
    return Optional.empty();
  }

  /** Finishes the work in hand, then stops. */
  @Override
  void close();
}
