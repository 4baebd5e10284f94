package io.fleetwatch.app.receivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import java.net.URLEncoder;

/** Where people find an incident on the live page. */
public record Links(String publicUrl) {
  String to(Alert alert) {
    String alerts = publicUrl.replaceAll("/+$", "") + "/#/alerts";
    // A test alert never passes through the topic, so it has no page of its own.
    return alert.getKind() == AlertKind.TEST
        ? alerts
        : alerts
            + "/"
            + URLEncoder.encode(alert.getId(), UTF_8).replace("+", "%20")
            + "?started="
            + alert.getStartedAt().toEpochMilli();
  }
}
