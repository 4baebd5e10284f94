package io.fleetwatch.simulator;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A clock that stands still until it is moved, or is told to follow another. */
public final class SimulatedClock extends Clock {
  private volatile Clock source;

  public SimulatedClock(Instant start) {
    this.source = Clock.fixed(start, ZoneOffset.UTC);
  }

  public void advance(Duration step) {
    follow(Clock.fixed(instant().plus(step), ZoneOffset.UTC));
  }

  public void follow(Clock other) {
    source = other;
  }

  @Override
  public Instant instant() {
    return source.instant();
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("Simulated time is in UTC");
  }
}
