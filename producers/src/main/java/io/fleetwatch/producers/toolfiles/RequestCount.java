package io.fleetwatch.producers.toolfiles;

import java.time.Instant;

/**
 * Requests that began together.
 *
 * @param breached those that failed or were slow
 */
public record RequestCount(Instant began, long total, long breached) {}
