package io.fleetwatch.producers.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A number of bytes that many threads draw on, and that nobody waits for. */
public final class MemoryBudget {
  private final long limit;
  private final @Nullable MemoryBudget whole;
  private final AtomicLong used = new AtomicLong();

  public MemoryBudget(long limit) {
    this(limit, null);
  }

  private MemoryBudget(long limit, @Nullable MemoryBudget whole) {
    this.limit = limit;
    this.whole = whole;
  }

  /** A budget that draws on this one, and counts its own use. */
  public MemoryBudget part() {
    return new MemoryBudget(limit, this);
  }

  /** An empty lease, for one piece of work. */
  public Lease lease() {
    return new Lease(this, null);
  }

  public boolean tryTake(long bytes) {
    if (whole != null) {
      boolean taken = whole.tryTake(bytes);
      used.addAndGet(taken ? bytes : 0);
      return taken;
    }
    return bytes <= limit - used.getAndUpdate(now -> bytes <= limit - now ? now + bytes : now);
  }

  public void giveBack(long bytes) {
    used.addAndGet(-bytes);
    if (whole != null) {
      whole.giveBack(bytes);
    }
  }

  public long used() {
    return used.get();
  }

  public long limit() {
    return limit;
  }
}
