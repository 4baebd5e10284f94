package io.fleetwatch.streams.tokens;

import org.jspecify.annotations.Nullable;

/** What the rules carry from one of a choice's records to the next. */
final class Streaks {
  /** The position at which the next record must start for any of this to hold. */
  int next;

  /** How many of the latest tokens in a row came from a broken distribution. */
  int degenerate;

  /** At most the chance that honest sampling took a best token throughout the current run. */
  double chanceOfBestRun = 1;

  boolean collapsed;

  /** Whether a list has shown that the server reports its values after truncation. */
  boolean truncated;

  private @Nullable HeatEvidence heat;

  HeatEvidence heat() {
    if (heat == null) {
      heat = new HeatEvidence();
    }
    return heat;
  }
}
