package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A fleet's firing alerts, as kept in its state, and the records that change them. */
public final class FiringAlerts {
  static final String UNWATCHED = "Closed unverified: the fleet is no longer watched.";

  private final FleetState state;
  private final Instant now;
  private final Consumer<Alert> publish;

  public FiringAlerts(FleetState state, Instant now, Consumer<Alert> publish) {
    this.state = state;
    this.now = now;
    this.publish = publish;
  }

  public void resolveAll() {
    state.getFiring().forEach(alert -> end(alert.getKind(), UNWATCHED));
  }

  /** Ends an alert at once, for another reason than its usual one. */
  void end(AlertKind kind, String why) {
    ease(kind, null);
    Alert firing = get(kind);
    if (firing != null) {
      record(AlertIdentity.ended(firing, why, now));
    }
  }

  FleetId fleet() {
    return state.getStatus().getFleet();
  }

  List<Alert> all() {
    return state.getFiring();
  }

  @Nullable Alert get(AlertKind kind) {
    for (Alert alert : state.getFiring()) {
      if (alert.getKind() == kind) {
        return alert;
      }
    }
    return null;
  }

  /** Whether the alert has woken someone, and is still open. */
  boolean pages(AlertKind kind) {
    Alert alert = get(kind);
    return alert != null && alert.getSeverity() == Severity.CRITICAL;
  }

  /** Fires, changes or resolves an alert at once. */
  void set(AlertKind kind, @Nullable Concern concern) {
    ease(kind, null);
    publish(kind, concern);
  }

  /**
   * Like {@link #set}, but an alert keeps its severity until its cause has been milder, or gone,
   * for {@code hold} of the fleet's polls. Trouble that comes and goes is then one incident.
   *
   * @param ending asked why the alert ends, if it does
   */
  void setHeld(
      AlertKind kind,
      @Nullable Concern concern,
      Instant polled,
      Duration hold,
      Supplier<String> ending) {
    Alert firing = get(kind);
    if (firing == null
        || (concern != null && concern.severity().compareTo(firing.getSeverity()) >= 0)) {
      set(kind, concern);
      return;
    }
    Instant since =
        Instant.ofEpochMilli(
            state.getEasingSince().getOrDefault(kind.name(), polled.toEpochMilli()));
    if (!since.plus(hold).isAfter(polled)) {
      if (concern == null) {
        end(kind, ending.get());
      } else {
        set(kind, concern);
      }
      return;
    }
    ease(kind, since);
    if (concern != null) {
      publish(kind, concern.at(firing.getSeverity()));
    }
  }

  /** Leaves an alert as it is, with its cause taken to be there still. */
  void keep(AlertKind kind) {
    ease(kind, null);
  }

  /** The map and the list are replaced, not changed, so that a caller can tell that they were. */
  private void ease(AlertKind kind, @Nullable Instant since) {
    if (state.getEasingSince().containsKey(kind.name()) != (since != null)) {
      Map<String, Long> easing = new HashMap<>(state.getEasingSince());
      easing.compute(kind.name(), (name, old) -> since == null ? null : since.toEpochMilli());
      state.setEasingSince(easing);
    }
  }

  private void publish(AlertKind kind, @Nullable Concern concern) {
    Alert previous = get(kind);
    if (previous == null && concern == null) {
      return;
    }
    FleetId id = fleet();
    Map<String, String> labels =
        Map.of(
            "resource",
            id.getResource(),
            "region",
            id.getRegion(),
            "account",
            id.getAccount(),
            "namespace",
            Namespaces.isLive(id) ? "" : id.getNamespace());
    new AlertIdentity(kind, labels).next(previous, concern, now).ifPresent(this::record);
  }

  private void record(Alert next) {
    publish.accept(next);
    List<Alert> firing = new ArrayList<>(state.getFiring());
    firing.removeIf(alert -> alert.getKind() == next.getKind());
    if (next.getState() == AlertState.FIRING) {
      firing.add(next);
    }
    state.setFiring(firing);
  }
}
