package io.fleetwatch.streams.alerts;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing that can go wrong in one place, and the life cycle of the alert about it. */
public record AlertIdentity(AlertKind kind, Map<String, String> labels) {
  public AlertIdentity {
    labels = new TreeMap<>(labels);
    labels.values().removeIf(String::isEmpty);
  }

  public static AlertIdentity of(Alert alert) {
    return new AlertIdentity(alert.getKind(), alert.getLabels());
  }

  public String id() {
    Stream<String> pairs = labels.entrySet().stream().map(l -> l.getKey() + "=" + l.getValue());
    return Keys.join(Stream.concat(Stream.of(Records.word(kind)), pairs).toArray());
  }

  /**
   * The record to publish, if there is news.
   *
   * @param previous the last record published under this identity, if any
   * @param concern what is wrong now, or null if nothing is
   */
  public Optional<Alert> next(@Nullable Alert previous, @Nullable Concern concern, Instant now) {
    Alert firing = previous != null && previous.getState() == AlertState.FIRING ? previous : null;
    if (concern == null) {
      return Optional.ofNullable(firing).map(alert -> resolved(alert, now));
    }
    if (firing != null && concern.equals(concernOf(firing))) {
      return Optional.empty();
    }
    return Optional.of(
        new Alert(
            id(),
            kind,
            labels,
            AlertState.FIRING,
            concern.severity(),
            concern.summary(),
            concern.description(),
            concern.evidence(),
            concern.action(),
            firing == null ? now : firing.getStartedAt(),
            now,
            null));
  }

  private static Alert resolved(Alert firing, Instant now) {
    return Alert.newBuilder(firing)
        .setState(AlertState.RESOLVED)
        .setUpdatedAt(now)
        .setResolvedAt(now)
        .build();
  }

  private static Concern concernOf(Alert alert) {
    return new Concern(
        alert.getSeverity(),
        alert.getSummary(),
        alert.getDescription(),
        alert.getEvidence(),
        alert.getAction());
  }
}
