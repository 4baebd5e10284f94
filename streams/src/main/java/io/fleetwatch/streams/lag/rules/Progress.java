package io.fleetwatch.streams.lag.rules;

import java.time.Instant;

/**
 * How far one fleet's story has been told.
 *
 * @param polled the time of its latest poll
 * @param complete nothing more is expected before this time
 * @param present a run whose end is later than this is still going on
 */
public record Progress(Instant polled, Instant complete, Instant present) {
  /** A recording, to which nothing will be added. */
  public static Progress finished(Instant polled) {
    return new Progress(polled, Instants.FOREVER, Instants.FOREVER);
  }

  /** Episodes are looked for up to here. Later ones would have no counts to go by yet. */
  public Instant reach() {
    return Instants.max(polled.plusMillis(1), complete);
  }
}
