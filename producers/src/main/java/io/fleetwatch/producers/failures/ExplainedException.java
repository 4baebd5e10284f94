package io.fleetwatch.producers.failures;

import org.jspecify.annotations.Nullable;

/** A failure that was foreseen, so that its message alone tells an operator what to do. */
public abstract class ExplainedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final FailureReason reason;

  protected ExplainedException(FailureReason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  public FailureReason reason() {
    return reason;
  }
}
