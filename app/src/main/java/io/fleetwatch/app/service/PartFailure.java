package io.fleetwatch.app.service;

import java.time.Instant;

/**
 * A part that is down, for the people who must bring it back.
 *
 * @param part its label in metrics, such as {@code broker}
 * @param summary what is down, and what that costs
 * @param cause the latest failure, which may quote data
 */
record PartFailure(String part, Instant since, String summary, String cause, String remedy) {}
