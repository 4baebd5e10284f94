package io.fleetwatch.app.web;

/** Ends a request with a status and {@code {"error": message}}. */
public final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  public ApiError(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  Reply reply() {
    return Reply.error(status, String.valueOf(getMessage()));
  }
}
