package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.lag.OnsetSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The start of an episode.
 *
 * @param bucketSeconds the width of the metric bucket that it was read from
 */
record Onset(Instant time, OnsetSource source, @Nullable Integer bucketSeconds) {
  private static final Duration PAGE = Duration.ofHours(1);

  static Onset spike(Instant time) {
    return new Onset(time, OnsetSource.SPIKE, null);
  }

  /** The first rise in {@code [from, to)}, which is {@code from} itself if load stays high. */
  static @Nullable Onset first(Timeline timeline, @Nullable Run run, Instant from, Instant to) {
    Instant page = from;
    while (true) {
      Instant bucket = timeline.next(page, FactKind.LOAD, FactKind.LATENCY);
      if (!bucket.isBefore(Instants.FOREVER) || !page.isBefore(to)) {
        return null;
      }
      Instant end = bucket.plus(PAGE);
      List<Stretch> stretches = Stretch.between(timeline, run, page, end, Instants.FOREVER);
      if (!stretches.isEmpty()) {
        Stretch stretch = stretches.get(0);
        Instant time = Instants.max(from, stretch.start());
        OnsetSource source =
            stretch.first().getSignal() == Signal.LOAD ? OnsetSource.LOAD : OnsetSource.LATENCY;
        return time.isBefore(to)
            ? new Onset(time, source, stretch.first().getPeriodSeconds())
            : null;
      }
      page = end;
    }
  }
}
