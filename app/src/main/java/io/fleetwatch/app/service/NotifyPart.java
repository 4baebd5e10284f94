package io.fleetwatch.app.service;

import io.fleetwatch.app.notify.Notifier;

/** The {@code notify} role. A receiver that is down does not make the instance unready. */
final class NotifyPart {
  private NotifyPart() {}

  static Part start(Services services) {
    Notifier notifier =
        new Notifier(
            services.config().notifier(),
            services.cluster(),
            services.api().publicUrl(),
            services.clock(),
            services.meters());
    return notifier::close;
  }
}
