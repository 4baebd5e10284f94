package io.fleetwatch.app.notify;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import java.time.Instant;
import java.util.Map;

/** The records of one deployment's leak alert, a second of event time apart. */
final class Incident {
  private final AlertIdentity identity;
  private Instant time;
  private Alert last;

  Incident(String deployment) {
    this(deployment, Instant.now().minusSeconds(60));
  }

  Incident(String deployment, Instant start) {
    this.identity =
        new AlertIdentity(AlertKind.GREEDY_VIOLATIONS, Map.of("deployment", deployment));
    this.time = start;
  }

  /** Fires, or brings new evidence. */
  Alert fire(Severity severity) {
    return fire(severity, "seen at " + time);
  }

  Alert fire(Severity severity, String token) {
    return next(
        new Concern(
            severity,
            "Leak of " + token,
            "In full.",
            Map.of("latest_token", token),
            "Restart it."));
  }

  Alert resolve() {
    return next(null);
  }

  private Alert next(Concern concern) {
    time = time.plusSeconds(1);
    last = identity.next(last, concern, time).orElseThrow();
    return last;
  }
}
