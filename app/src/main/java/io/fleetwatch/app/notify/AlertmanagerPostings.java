package io.fleetwatch.app.notify;

import io.fleetwatch.app.receivers.Posting;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What Alertmanager should be showing. Severity is a label there, and so part of an alert's
 * identity: a change of severity ends one posting and starts another.
 */
final class AlertmanagerPostings {
  /** Well past the time in which Alertmanager would let the posting lapse by itself. */
  private static final Duration KEEP_ENDED = Duration.ofMinutes(15);

  private record Key(String id, Severity severity) {}

  private final Map<Key, Posting> postings = new HashMap<>();
  private final Clock clock;
  private final BooleanSupplier caughtUp;
  private long version;

  AlertmanagerPostings(Clock clock, BooleanSupplier caughtUp) {
    this.clock = clock;
    this.caughtUp = caughtUp;
  }

  /** Takes the next record of the alerts topic; null is a tombstone. */
  synchronized void put(String id, @Nullable Alert alert) {
    Instant now = clock.instant();
    boolean history =
        alert != null && !caughtUp.getAsBoolean() && alert.getUpdatedAt().isBefore(now);
    Instant endedAt = alert != null && history ? alert.getUpdatedAt() : now;
    for (Severity severity : Severity.values()) {
      Key key = new Key(id, severity);
      Posting old = postings.get(key);
      if (alert != null
          && alert.getSeverity() == severity
          && alert.getState() == AlertState.FIRING) {
        postings.put(key, new Posting(alert, null, ++version));
      } else if (old != null && old.endedAt() == null) {
        boolean lastWord = alert != null && alert.getSeverity() == severity;
        Posting ended =
            new Posting(alert != null && lastWord ? alert : old.alert(), endedAt, ++version);
        postings.compute(key, (k, firing) -> isOld(ended, now) ? null : ended);
      }
    }
  }

  /** Nothing until the topic has been read to its end: a replay must not fire old alerts. */
  synchronized List<Posting> changedAfter(long version) {
    if (version == this.version || !caughtUp.getAsBoolean()) {
      return List.of();
    }
    Instant now = clock.instant();
    postings.values().removeIf(posting -> isOld(posting, now));
    return postings.values().stream().filter(posting -> posting.version() > version).toList();
  }

  private static boolean isOld(Posting posting, Instant now) {
    return posting.endedAt() != null && posting.endedAt().plus(KEEP_ENDED).isBefore(now);
  }
}
