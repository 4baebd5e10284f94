package io.fleetwatch.app.web.views;

import java.time.Instant;

/**
 * A stretch of event time in epoch milliseconds, from {@code start} up to but not including {@code
 * end}.
 */
record Span(long start, long end) {
  static final Span ALL = new Span(Long.MIN_VALUE, Long.MAX_VALUE);

  static Span at(Instant moment) {
    return lasting(moment, 0);
  }

  /** Never empty, so that a moment overlaps the range that holds it. */
  static Span lasting(Instant start, double seconds) {
    long millis = start.toEpochMilli();
    // Summed as a double, so that an absurd length saturates rather than throws.
    return new Span(millis, Math.max(millis + 1, (long) (millis + 1000 * seconds)));
  }

  static Span between(Instant start, Instant end) {
    return new Span(start.toEpochMilli(), Math.max(start.toEpochMilli() + 1, end.toEpochMilli()));
  }

  static Span from(Instant start) {
    return new Span(start.toEpochMilli(), Long.MAX_VALUE);
  }

  boolean overlaps(Span other) {
    return start < other.end && other.start < end;
  }

  Span union(Span other) {
    return new Span(Math.min(start, other.start), Math.max(end, other.end));
  }

  /**
   * What a chart of this range should show, given where its data lies: nothing before the data
   * begins, and up to now only if the range has a start and no end.
   */
  Span fittedTo(Span data, Instant now) {
    long open = start == ALL.start ? data.end : Math.max(data.end, now.toEpochMilli());
    return new Span(Math.max(start, data.start), end == ALL.end ? open : end);
  }
}
