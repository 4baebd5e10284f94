package io.fleetwatch.schemas.registry;

import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The registry could not be reached, or refused. No record is at fault. */
public final class RegistryException extends KafkaException {
  private static final long serialVersionUID = 1;

  private final int status;

  public RegistryException(String message, int status, @Nullable Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  /** The HTTP status, or 0 if there was no answer. */
  public int status() {
    return status;
  }

  /** Whether the same call may succeed later with nothing changed on our side. */
  public boolean isTemporary() {
    return status == 0 || status == 408 || status == 429 || status >= 500;
  }
}
