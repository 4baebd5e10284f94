package io.fleetwatch.app.notify;

import java.time.Duration;

/**
 * How a receiver took a message.
 *
 * @param status the HTTP status, or 0 if there was no answer
 * @param text the start of its reply with secrets removed, or why there was none
 * @param retryAfter how long it asked us to wait, or zero
 */
record ReceiverReply(int status, String text, Duration retryAfter) {
  static ReceiverReply none(String why) {
    return new ReceiverReply(0, why, Duration.ZERO);
  }

  boolean accepted() {
    return status >= 200 && status < 300;
  }

  /** Whether it objects to this message, as opposed to being down or set up wrongly. */
  boolean refusesMessage() {
    return status == 400 || status == 413 || status == 422;
  }

  /** Without the reply, which is the receiver's to word and so stays out of logs. */
  String brief() {
    return status == 0 ? text : "HTTP " + status;
  }
}
