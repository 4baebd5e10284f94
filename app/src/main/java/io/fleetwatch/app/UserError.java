package io.fleetwatch.app;

/** Bad input or usage. The message is for the user, who sees no stack trace. */
public final class UserError extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UserError(String message) {
    super(message);
  }

  public UserError(String message, Throwable cause) {
    super(message, cause);
  }
}
