package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;

/** Time cut into equal buckets from the epoch, so that every poller cuts it alike. */
public record Buckets(int seconds) {
  public Buckets(Duration width) {
    this((int) width.toSeconds());
  }

  /** The start of the bucket that holds the time. */
  public Instant floor(Instant time) {
    return Instant.ofEpochSecond(Math.floorDiv(time.getEpochSecond(), seconds) * seconds);
  }

  /** The first start of a bucket at or after the time. */
  public Instant ceiling(Instant time) {
    return floor(time.minusNanos(1)).plusSeconds(seconds);
  }

  public MetricPoint point(Signal signal, Instant start, double value) {
    return MetricPoint.newBuilder()
        .setSignal(signal)
        .setTime(start)
        .setPeriodSeconds(seconds)
        .setValue(value)
        .build();
  }
}
