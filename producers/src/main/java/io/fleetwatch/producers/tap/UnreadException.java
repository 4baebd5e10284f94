package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.tap.TapMetrics.Unread;

/** Stops the reading of one exchange, for a reason that has its own count. */
final class UnreadException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Unread reason;

  UnreadException(Unread reason) {
    super(reason.name(), null, false, false);
    this.reason = reason;
  }

  Unread reason() {
    return reason;
  }
}
