package io.fleetwatch.app.notify;

import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.alerts.Alert;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An alert as the API shows it, with its link and the Standard Webhooks headers. */
record WebhookFormat(Links links, @Nullable Signer signer, Clock clock) {
  /** Made anew for each attempt, since receivers refuse an old signature. */
  Message of(Alert alert) {
    String body = RecordJson.of(alert).put("url", links.to(alert)).toString();
    // The same from every instance and on every attempt, so that a receiver can drop repeats.
    String id =
        Fingerprint.of(
            Keys.join(
                alert.getId(),
                alert.getStartedAt(),
                alert.getUpdatedAt(),
                alert.getState(),
                alert.getSeverity()),
            16);
    long now = clock.instant().getEpochSecond();
    Map<String, String> headers = new HashMap<>();
    headers.put("webhook-id", id);
    headers.put("webhook-timestamp", Long.toString(now));
    if (signer != null) {
      headers.put("webhook-signature", signer.sign(id, now, body));
    }
    return new Message(body, headers);
  }
}
