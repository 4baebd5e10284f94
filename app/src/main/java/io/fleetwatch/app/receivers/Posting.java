package io.fleetwatch.app.receivers;

import io.fleetwatch.schemas.alerts.Alert;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One alert at one severity, as Alertmanager holds it.
 *
 * @param endedAt by the wall clock, or null while it fires
 * @param version higher for a later change
 */
public record Posting(Alert alert, @Nullable Instant endedAt, long version) {}
