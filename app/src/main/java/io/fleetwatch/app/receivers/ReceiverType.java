package io.fleetwatch.app.receivers;

import java.util.Locale;

/**
 * Every type of receiver. One line here gives it a key under {@code alerts}, delivery and metrics.
 */
public enum ReceiverType {
  ALERTMANAGER(new AlertmanagerFormat()),
  WEBHOOK(new WebhookFormat()),
  SLACK(new SlackFormat());

  @SuppressWarnings("ImmutableEnumChecker") // A format has no fields.
  private final ReceiverFormat format;

  ReceiverType(ReceiverFormat format) {
    this.format = format;
  }

  public ReceiverFormat format() {
    return format;
  }

  /** Its key in the configuration, and its label in metrics. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
