package io.fleetwatch.app.receivers;

import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.alerts.Alert;
import java.util.HashMap;
import java.util.Map;

/** An alert as the API shows it, with its link and the Standard Webhooks headers. */
final class WebhookFormat implements ReceiverFormat {
  @Override
  public boolean isSigned() {
    return true;
  }

  /** Made anew for each attempt, since receivers refuse an old signature. */
  @Override
  public Message of(Alert alert, Context context) {
    String body = RecordJson.of(alert).put("url", context.links().to(alert)).toString();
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
    long now = context.now().getEpochSecond();
    Map<String, String> headers = new HashMap<>();
    headers.put("webhook-id", id);
    headers.put("webhook-timestamp", Long.toString(now));
    Signer signer = context.signer();
    if (signer != null) {
      headers.put("webhook-signature", signer.sign(id, now, body));
    }
    return new Message(body, headers);
  }
}
