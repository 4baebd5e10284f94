package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The time for which an episode's load stays high, on any of its signals.
 *
 * @param highThrough the end of its last high bucket
 * @param clock that of the rule which ran out of time first, or else of the one which rose first
 * @param readThrough how far buckets were read to tell all this, which may be past its end
 */
record Stretch(
    Instant end, Ending ending, Instant highThrough, DecisionClock clock, Instant readThrough) {
  enum Ending {
    /** The next bucket was low. */
    FELL,
    /** A bucket was low after a gap, so load fell at some time in that gap. */
    FELL_UNSEEN,
    /** There are no more buckets, or none yet. */
    STOPPED
  }

  /**
   * The stretch that begins at an onset, by the buckets that start before {@code to}.
   *
   * @param readings from the onset on
   */
  static Stretch from(List<BucketReading> readings, Instant onset, Instant to, Waits waits) {
    Map<String, Instant> walked = new HashMap<>();
    Stretch joined = null;
    for (int i = 0; i < readings.size(); i++) {
      BucketReading reading = readings.get(i);
      if (joined != null
          && (reading.start().isAfter(joined.end) || !reading.start().isBefore(to))) {
        break;
      }
      if (reading.pressing()
          && !reading.start().isBefore(walked.getOrDefault(reading.series(), Instant.MIN))) {
        Stretch own = SeriesWalk.from(readings.subList(i, readings.size()), onset, to, waits);
        walked.put(reading.series(), own.end);
        joined = joined == null ? own : joined.with(own);
      }
    }
    return requireNonNull(joined, "An onset has a pressing bucket");
  }

  /**
   * When what is in service stops being overloaded, after a decision. The policy has done its part
   * by then, so this does not ask whether load is pressing.
   */
  static Instant overloadEnds(List<BucketReading> readings, Instant decision) {
    Instant highThrough = decision;
    String series = null;
    int lows = 0;
    for (BucketReading reading : readings) {
      if (reading.start().isAfter(highThrough.plus(BucketReadings.LONGEST_GAP))) {
        break;
      }
      if (reading.overloaded() || reading.pressing()) {
        highThrough = Instants.max(highThrough, reading.end());
        series = reading.series();
        lows = 0;
      } else if (reading.series().equals(series)
          && SeriesWalk.isFall(highThrough, ++lows, reading)) {
        return Instants.min(reading.end(), highThrough.plus(BucketReadings.LONGEST_GAP));
      }
    }
    return highThrough.plus(BucketReadings.LONGEST_GAP);
  }

  Stretch readThrough(Instant time) {
    return new Stretch(end, ending, highThrough, clock, time);
  }

  private Stretch with(Stretch other) {
    Stretch last = other.end.isAfter(end) ? other : this;
    Instant due = clock.due();
    Instant otherDue = other.clock.due();
    return new Stretch(
        last.end,
        last.ending,
        Instants.max(highThrough, other.highThrough),
        otherDue != null && (due == null || otherDue.isBefore(due)) ? other.clock : clock,
        Instants.max(readThrough, other.readThrough));
  }
}
