package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.OnsetSource;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The start of an episode.
 *
 * @param bucketSeconds the width of the metric bucket that it was read from
 */
record Onset(Instant time, OnsetSource source, @Nullable Integer bucketSeconds) {
  private static final Duration PAGE = Duration.ofMinutes(15);

  static Onset spike(Instant time) {
    return new Onset(time, OnsetSource.SPIKE, null);
  }

  /** A trial starts when load is high, even if the fleet is still short from the run before. */
  static @Nullable Onset ofTrial(Timeline timeline, RunWindow window) {
    return first(
        timeline,
        window.run(),
        window.start(),
        window.end(),
        reading ->
            reading.pressing() || (reading.overloaded() && reading.source() != OnsetSource.DEMAND));
  }

  /** The first rise in {@code [from, to)}, which is {@code from} itself if load stays high. */
  static @Nullable Onset first(Timeline timeline, @Nullable Run run, Instant from, Instant to) {
    return first(timeline, run, from, to, BucketReading::pressing);
  }

  private static @Nullable Onset first(
      Timeline timeline,
      @Nullable Run run,
      Instant from,
      Instant to,
      Predicate<BucketReading> isHigh) {
    for (BucketReading earlier : BucketReadings.between(timeline, run, from, from)) {
      if (from.isBefore(to)
          && isHigh.test(earlier)
          && goesOn(timeline, run, earlier, from, isHigh)) {
        return new Onset(from, earlier.source(), earlier.width());
      }
    }
    Instant page = timeline.next(from, FactKind.SIGNALS);
    while (page.isBefore(to)) {
      Instant end = Instants.min(to, page.plus(PAGE));
      for (BucketReading reading : BucketReadings.between(timeline, run, page, end)) {
        if (isHigh.test(reading) && !reading.start().isBefore(page)) {
          return new Onset(reading.start(), reading.source(), reading.width());
        }
      }
      page = timeline.next(end, FactKind.SIGNALS);
    }
    return null;
  }

  /** A bucket that began earlier may owe its height to that earlier part, so the next decides. */
  private static boolean goesOn(
      Timeline timeline,
      @Nullable Run run,
      BucketReading earlier,
      Instant from,
      Predicate<BucketReading> isHigh) {
    return BucketReadings.between(timeline, run, from, earlier.end().plusSeconds(earlier.width()))
        .stream()
        .filter(next -> next.series().equals(earlier.series()) && !next.start().isBefore(from))
        .findFirst()
        .filter(isHigh)
        .isPresent();
  }
}
