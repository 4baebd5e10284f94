package io.fleetwatch.producers.probe;

import java.util.List;

/**
 * The smallest wave that was found to repeat a violation.
 *
 * @param victim the index of the request whose tokens are wrong
 * @param sources the neighbours' settings without which it does not happen
 * @param repeats in how many of {@code tries} it happened at the end
 */
public record Leak(Wave wave, int victim, List<Source> sources, int repeats, int tries) {
  /** One setting of the request at {@code index} in the wave. */
  public record Source(int index, String field, Object value) {}
}
