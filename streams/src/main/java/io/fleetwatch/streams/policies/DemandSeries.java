package io.fleetwatch.streams.policies;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/** A fleet's total load over time. Where it is unknown, a value is not a number. */
public final class DemandSeries {
  /** The total load over {@code [start, end)}. */
  public record Bucket(Instant start, Instant end, double total) {}

  private final long[] starts;
  private final long[] ends;
  private final double[] totals;
  private final Duration spacing;

  /**
   * A bucket holds until the next, or across a long gap only until its own end.
   *
   * @param buckets at least one, in order of their distinct starts
   */
  public DemandSeries(List<Bucket> buckets, Duration longestGap) {
    int size = buckets.size();
    starts = buckets.stream().mapToLong(bucket -> bucket.start().toEpochMilli()).toArray();
    totals = buckets.stream().mapToDouble(Bucket::total).toArray();
    ends = new long[size];
    long[] widths = new long[size];
    for (int i = 0; i < size; i++) {
      long end = buckets.get(i).end().toEpochMilli();
      ends[i] = i + 1 < size && starts[i + 1] - end <= longestGap.toMillis() ? starts[i + 1] : end;
      widths[i] = ends[i] - starts[i];
    }
    Arrays.sort(widths);
    spacing = Duration.ofMillis(widths[size / 2]);
  }

  public Instant start() {
    return Instant.ofEpochMilli(starts[0]);
  }

  public Instant end() {
    return Instant.ofEpochMilli(ends[ends.length - 1]);
  }

  /** For how long a value usually holds. */
  public Duration spacing() {
    return spacing;
  }

  public double at(long time) {
    int i = latest(time);
    return i >= 0 && time < ends[i] ? totals[i] : Double.NaN;
  }

  /** The first time after this at which the value may be another. */
  public long nextChange(long time) {
    int i = latest(time);
    if (i >= 0 && time < ends[i]) {
      return ends[i];
    }
    return i + 1 < starts.length ? starts[i + 1] : Long.MAX_VALUE;
  }

  /** Over the part of {@code [from, to)} that is known. */
  public double mean(long from, long to) {
    double sum = 0;
    double known = 0;
    for (int i = Math.max(0, latest(from)); i < starts.length && starts[i] < to; i++) {
      long overlap = Math.max(0, Math.min(to, ends[i]) - Math.max(from, starts[i]));
      sum += totals[i] * overlap;
      known += overlap;
    }
    return sum / known;
  }

  private int latest(long time) {
    int found = Arrays.binarySearch(starts, time);
    return found >= 0 ? found : -found - 2;
  }
}
