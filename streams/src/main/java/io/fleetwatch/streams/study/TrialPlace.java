package io.fleetwatch.streams.study;

import static java.util.Comparator.comparing;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.lag.Trial;
import java.time.Instant;
import java.util.Comparator;

/**
 * A trial's place in its study, which is by its start.
 *
 * @param key the trial's key on its topic
 * @param id what the study's owner calls the trial
 */
record TrialPlace(Instant start, String key, String id) implements Comparable<TrialPlace> {
  private static final Comparator<TrialPlace> ORDER =
      comparing(TrialPlace::start).thenComparing(TrialPlace::key).thenComparing(TrialPlace::id);

  static TrialPlace of(String id, Trial trial) {
    return new TrialPlace(trial.getStart(), Keys.of(trial), id);
  }

  @Override
  public int compareTo(TrialPlace other) {
    return ORDER.compare(this, other);
  }
}
