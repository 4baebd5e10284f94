package io.fleetwatch.producers.tap;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps a fault that hits every request from filling the log. */
final class Occasionally {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final AtomicLong next = new AtomicLong(System.nanoTime());

  boolean isDue() {
    long now = System.nanoTime();
    long due = next.get();
    return now - due >= 0 && next.compareAndSet(due, now + INTERVAL_NANOS);
  }
}
