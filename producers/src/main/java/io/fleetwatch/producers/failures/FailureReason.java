package io.fleetwatch.producers.failures;

/** What decides the remedy for a failure. It is the {@code reason} label of a failure counter. */
public enum FailureReason {
  THROTTLED,
  /** There are no credentials, or they are no longer taken. */
  CREDENTIALS,
  /** The credentials are good and lack a permission. */
  DENIED,
  /** What was read could not be published. */
  KAFKA,
  OTHER;

  public static FailureReason of(Throwable failure) {
    return failure instanceof ExplainedException explained ? explained.reason() : OTHER;
  }
}
