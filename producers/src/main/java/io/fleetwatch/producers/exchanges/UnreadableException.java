package io.fleetwatch.producers.exchanges;

/** Input that is not what it should be. The message never quotes a prompt. */
public final class UnreadableException extends Exception {
  private static final long serialVersionUID = 1;

  UnreadableException(String message) {
    super(message, null, false, false);
  }
}
