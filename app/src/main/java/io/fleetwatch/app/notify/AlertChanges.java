package io.fleetwatch.app.notify;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Picks the records worth a message: an alert fires, changes severity or resolves. It depends on
 * the records alone, so reading the topic again restores what a receiver has been told.
 */
final class AlertChanges {
  private final Predicate<Severity> wanted;
  private final Map<String, Alert> open = new LinkedHashMap<>();

  AlertChanges(Predicate<Severity> wanted) {
    this.wanted = wanted;
  }

  /** Takes the next record. Who heard of an incident hears the rest of it, however mild. */
  boolean add(Alert alert) {
    Alert told = open.remove(alert.getId());
    if (told == null && !wanted.test(alert.getSeverity())) {
      return false;
    }
    if (alert.getState() == AlertState.RESOLVED) {
      return true;
    }
    open.put(alert.getId(), alert);
    return told == null
        || told.getSeverity() != alert.getSeverity()
        || !told.getStartedAt().equals(alert.getStartedAt());
  }

  void forget(String id) {
    open.remove(id);
  }

  /** What a new receiver is told in place of history. */
  List<Alert> firing() {
    return List.copyOf(open.values());
  }
}
