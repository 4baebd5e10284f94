package io.fleetwatch.streams.alerts;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
      return Optional.ofNullable(firing).map(alert -> ended(alert, Endings.usual(kind), now));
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
            null,
            firing == null
                ? concern.severity()
                : Collections.max(List.of(peakOf(firing), concern.severity())),
            null));
  }

  /**
   * The record that ends an incident. Its description and advice spoke of the present, so they go.
   *
   * @param why a sentence
   */
  public static Alert ended(Alert firing, String why, Instant now) {
    Severity peak = peakOf(firing);
    return Alert.newBuilder(firing)
        .setState(AlertState.RESOLVED)
        .setPeakSeverity(peak)
        .setEnding(why)
        .setDescription(
            "%s At its worst this incident was %s."
                .formatted(why, peak == Severity.WARNING ? "a warning" : Records.word(peak)))
        .setAction(
            "The alert no longer fires. The summary and the evidence are as they last stood while it fired.")
        .setUpdatedAt(now)
        .setResolvedAt(now)
        .build();
  }

  private static Severity peakOf(Alert alert) {
    return Objects.requireNonNullElse(alert.getPeakSeverity(), alert.getSeverity());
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
