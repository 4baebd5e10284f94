package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.lag.OnsetSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows one series from a high bucket, as its scale-out rule would see it.
 *
 * <p>The policy is overdue when the series has been seen to be high for the limit without a break.
 * A dip breaks that, but is not forgotten: time with the rule met builds up, time in a dip takes
 * half as much off again, and the policy is also overdue when twice its allowance has built up. So
 * load that hovers without meeting the rule accuses nobody, nor does a sample that the autoscaler
 * happened to miss, while a dead autoscaler can't hide behind dips. A missing bucket is neither
 * high nor low.
 */
final class SeriesWalk {
  /** Once the policy is overdue, load has fallen back only after it is low for this long. */
  private static final Duration SHORTEST_FALL = Duration.ofMinutes(3);

  /** EC2's basic monitoring has a point this often, whatever period is asked for. */
  static final double WIDEST_SPACING_SECONDS = 300;

  private static final double ALLOWANCES_WITH_DIPS = 2;
  private static final double DIP_WEIGHT = 0.5;

  private final Waits waits;
  private final Instant start;
  private final Instant to;

  /** The places, in the current rise, of the low buckets that the rule still looks at. */
  private final Deque<Integer> lows = new ArrayDeque<>();

  private int place;
  private @Nullable Instant riseStart;
  private Instant fellAt;
  private int dipBuckets;
  private Instant seenThrough;
  private Instant highThrough;
  private double spacing;
  private Condition condition;
  private Instant clockStart;
  private double highSeconds;
  private double builtUpSeconds;
  private @Nullable Double sparseSeconds;
  private @Nullable DecisionClock overdue;

  /** The first rise alone, which is the result unless the policy turns out to be overdue. */
  private @Nullable Stretch firstRise;

  private SeriesWalk(BucketReading first, Instant onset, Instant to, Waits waits) {
    this.to = to;
    this.waits = waits;
    this.start = Instants.max(onset, first.start());
    this.fellAt = start;
    this.seenThrough = start;
    this.highThrough = start;
    this.clockStart = waits.nextAction(first.condition(), start);
    this.condition = first.condition();
  }

  /**
   * From the first of these readings, which is pressing, until {@code to}. Other series are passed
   * over.
   */
  static Stretch from(List<BucketReading> readings, Instant onset, Instant to, Waits waits) {
    SeriesWalk walk = new SeriesWalk(readings.get(0), onset, to, waits);
    String series = readings.get(0).series();
    for (BucketReading reading : readings) {
      if (!reading.start().isBefore(Instants.min(to, walk.lostAt()))) {
        break;
      }
      Stretch ended = reading.series().equals(series) ? walk.take(reading) : null;
      if (ended != null) {
        return ended;
      }
    }
    return walk.result(walk.seenThrough, Stretch.Ending.STOPPED, Instants.min(to, walk.lostAt()));
  }

  /** Whether a dip is a fall. One low bucket may only be incomplete, however wide it is. */
  static boolean isFall(Instant dipStart, int lowBuckets, BucketReading latest) {
    return lowBuckets > 1 && !latest.end().isBefore(dipStart.plus(SHORTEST_FALL));
  }

  private Instant lostAt() {
    return seenThrough.plus(BucketReadings.LONGEST_GAP).plusMillis(1);
  }

  /** The stretch, if this reading ends it. */
  private @Nullable Stretch take(BucketReading reading) {
    double sincePrevious = Math.max(0, Instants.seconds(seenThrough, reading.end()));
    boolean afterGap = sincePrevious >= 2 * Math.max(reading.width(), spacing);
    double covered = covered(reading, sincePrevious);
    spacing = sincePrevious;
    seenThrough = Instants.max(seenThrough, reading.end());
    if (riseStart == null && reading.pressing()) {
      riseStart = Instants.max(start, reading.start());
      lows.clear();
      place = 0;
      highSeconds = 0;
      sparseSeconds = null;
    }
    if (riseStart != null && stillRises(reading)) {
      count(reading, Instants.max(riseStart, Instants.plus(reading.end(), -covered)));
      return null;
    }
    if (riseStart != null) {
      riseStart = null;
      fellAt = Instants.max(start, reading.start());
      dipBuckets = 0;
      if (firstRise == null) {
        firstRise =
            new Stretch(
                fellAt,
                afterGap ? Stretch.Ending.FELL_UNSEEN : Stretch.Ending.FELL,
                highThrough,
                clock(null),
                fellAt);
      }
    }
    builtUpSeconds -= DIP_WEIGHT * covered;
    dipBuckets++;
    boolean isOver =
        overdue != null
            ? isFall(fellAt, dipBuckets, reading)
            : builtUpSeconds <= 0 || reading.source() == OnsetSource.LATENCY;
    return isOver ? result(fellAt, Stretch.Ending.FELL, seenThrough) : null;
  }

  /**
   * The time that a bucket vouches for: back to the one before, unless that leaves an unusual gap.
   */
  private double covered(BucketReading reading, double sincePrevious) {
    return sincePrevious < 2.0 * reading.width()
        ? sincePrevious
        : Math.max(
            reading.width(), Math.min(Math.min(sincePrevious, spacing), WIDEST_SPACING_SECONDS));
  }

  /** Under an alarm on M of N periods, a few low buckets do not end a rise. */
  private boolean stillRises(BucketReading reading) {
    condition = reading.condition();
    place++;
    if (!reading.pressing()) {
      lows.add(place);
    }
    lows.removeIf(low -> low <= place - condition.bucketsEvaluated(reading.width()));
    return lows.size() <= condition.lowBucketsBorne(reading.width());
  }

  private void count(BucketReading reading, Instant from) {
    if (reading.pressing()) {
      highThrough = Instants.max(highThrough, reading.end());
    }
    if (overdue != null) {
      return;
    }
    Instant waited = waits.overAfter(reading.end());
    if (reading.source() == OnsetSource.LATENCY && waits.latencyLead().isInShortGap(reading)) {
      waited = Instants.max(waited, reading.end());
    }
    if (waited.isAfter(clockStart)) {
      clockStart = waited;
      highSeconds = 0;
      builtUpSeconds = 0;
    }
    double counted = Math.max(0, Instants.seconds(Instants.max(from, clockStart), reading.end()));
    highSeconds += counted;
    int evaluated = condition.bucketsEvaluated(reading.width());
    if (Math.min(place, evaluated) - lows.size() < condition.highBucketsNeeded(reading.width())) {
      return;
    }
    if (sparseSeconds == null) {
      sparseSeconds =
          reading.source() == OnsetSource.LATENCY
              ? waits.latencyLead().secondsOf(reading)
              : allowForSparsePoints(reading, evaluated);
    }
    builtUpSeconds += counted;
    double past = highSeconds - condition.limitSeconds() - sparseSeconds;
    if (past >= 0 && counted > 0) {
      overdue = dueBy(Instants.plus(reading.end(), -past));
    } else if (builtUpSeconds >= ALLOWANCES_WITH_DIPS * condition.allowanceSeconds()
        && !reading.end().isBefore(clock(null).deadline())) {
      overdue = dueBy(reading.end());
    }
  }

  /**
   * How much longer the rule takes to be met on points further apart than their period. Each then
   * stands for the whole time until the next, and is published after it.
   */
  private double allowForSparsePoints(BucketReading reading, int evaluated) {
    int width = reading.width();
    // Scrape times jitter, so only a whole bucket's excess shows that points are sparse.
    if (highSeconds < (evaluated + 1.0) * width) {
      return 0;
    }
    double apart = Math.max(width, Math.min(spacing, WIDEST_SPACING_SECONDS));
    double sinceRise =
        Instants.seconds(Instants.max(requireNonNull(riseStart), clockStart), reading.end());
    highSeconds = Math.min(sinceRise, (evaluated - 1) * apart + width);
    return evaluated * (apart - width);
  }

  /** A bucket may reach past the decision, and the policy is not late for what comes after. */
  private @Nullable DecisionClock dueBy(Instant due) {
    return due.isBefore(to) ? clock(due) : null;
  }

  private DecisionClock clock(@Nullable Instant due) {
    return new DecisionClock(
        condition,
        clockStart,
        Instants.seconds(start, clockStart),
        requireNonNullElse(sparseSeconds, 0.0),
        due);
  }

  private Stretch result(Instant end, Stretch.Ending ending, Instant readThrough) {
    Instant read = Instants.max(readThrough, seenThrough);
    if (overdue == null && firstRise != null) {
      return firstRise.readThrough(read);
    }
    return new Stretch(end, ending, highThrough, overdue != null ? overdue : clock(null), read);
  }
}
