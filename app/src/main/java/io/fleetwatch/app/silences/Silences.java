package io.fleetwatch.app.silences;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Silence;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The silences topic as a table. Ended ones stay, to tell what was silenced when. */
public final class Silences {
  /** The entry of a silence's {@code match} that is not a label. */
  public static final String KIND = "kind";

  private final Map<String, Silence> byId = new ConcurrentHashMap<>();

  /** Takes the next record of the topic; null is a tombstone. */
  public void put(String id, @Nullable Silence silence) {
    byId.compute(id, (key, old) -> silence);
  }

  public Optional<Silence> get(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  public List<Silence> activeAt(Instant time) {
    return byId.values().stream()
        .filter(
            silence -> !time.isBefore(silence.getStartsAt()) && time.isBefore(silence.getEndsAt()))
        .toList();
  }

  /** Of the silences that cover the alert at this time, the one that ends last. */
  public Optional<Silence> covering(Alert alert, Instant time) {
    return activeAt(time).stream()
        .filter(silence -> matches(silence, alert))
        .max(Comparator.comparing(Silence::getEndsAt));
  }

  /** The first moment, from the record's own time on, at which no silence covers it. */
  public Instant heldUntil(Alert alert) {
    Instant time = alert.getUpdatedAt();
    for (var cover = covering(alert, time); cover.isPresent(); cover = covering(alert, time)) {
      time = cover.get().getEndsAt();
    }
    return time;
  }

  private static boolean matches(Silence silence, Alert alert) {
    return silence.getMatch().entrySet().stream()
        .allMatch(
            wanted ->
                wanted
                    .getValue()
                    .equals(
                        wanted.getKey().equals(KIND)
                            ? Records.word(alert.getKind())
                            : alert.getLabels().get(wanted.getKey())));
  }
}
