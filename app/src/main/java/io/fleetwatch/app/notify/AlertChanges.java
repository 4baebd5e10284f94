package io.fleetwatch.app.notify;

import io.fleetwatch.app.silences.Silences;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Picks the records worth a message: an alert fires, changes severity or resolves. It depends on
 * the records and the silences alone, so reading the topics again restores what a receiver has been
 * told.
 */
final class AlertChanges {
  /** News that a silence kept back until {@code due}. */
  record Released(Alert alert, Instant due) {}

  private final Predicate<Severity> wanted;
  private final Silences silences;
  private final Map<String, Alert> open = new LinkedHashMap<>();

  /** News that waits for its silence to end. */
  private final Map<String, Alert> withheld = new LinkedHashMap<>();

  AlertChanges(Predicate<Severity> wanted, Silences silences) {
    this.wanted = wanted;
    this.silences = silences;
  }

  /** Takes the next record. Who heard of an incident hears of its end, silenced or not. */
  boolean add(Alert alert) {
    String id = alert.getId();
    Alert told = open.get(id);
    boolean wasWithheld = withheld.remove(id) != null;
    if (told == null && !wanted.test(alert.getSeverity())) {
      return false;
    }
    if (alert.getState() == AlertState.RESOLVED) {
      open.remove(id);
      return told != null || !(wasWithheld && isSilenced(alert));
    }
    boolean isNews =
        told == null
            || told.getSeverity() != alert.getSeverity()
            || !told.getStartedAt().equals(alert.getStartedAt());
    if (isNews && isSilenced(alert)) {
      withheld.put(id, alert);
      return false;
    }
    open.put(id, alert);
    return isNews;
  }

  /** The withheld news of these alerts whose silence had ended by then. It counts as told. */
  List<Released> release(Predicate<String> ids, Instant time) {
    List<Released> due =
        withheld.values().stream()
            .filter(alert -> ids.test(alert.getId()))
            .map(alert -> new Released(alert, silences.heldUntil(alert)))
            .filter(released -> !released.due().isAfter(time))
            .toList();
    due.forEach(each -> open.put(each.alert().getId(), withheld.remove(each.alert().getId())));
    return due;
  }

  void forget(String id) {
    open.remove(id);
    withheld.remove(id);
  }

  /** What a new receiver is told in place of history. */
  List<Alert> firing() {
    return List.copyOf(open.values());
  }

  private boolean isSilenced(Alert alert) {
    return silences.covering(alert, alert.getUpdatedAt()).isPresent();
  }
}
