package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Severity;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One alert, from when it fired until it resolved.
 *
 * @param worst its first record at its highest severity
 * @param endedAt null if it is still firing
 */
public record Incident(Alert worst, @Nullable Instant endedAt) {
  public Instant startedAt() {
    return worst.getStartedAt();
  }

  /** Whether it woke someone. It did so at its worst record's {@code updated_at}. */
  public boolean paged() {
    return worst.getSeverity() == Severity.CRITICAL;
  }

  /** The incident after a later record of its alert. */
  Incident with(Alert alert) {
    return new Incident(
        alert.getSeverity().compareTo(worst.getSeverity()) > 0 ? alert : worst,
        alert.getResolvedAt());
  }
}
