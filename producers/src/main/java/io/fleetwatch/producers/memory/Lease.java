package io.fleetwatch.producers.memory;

import org.jspecify.annotations.Nullable;

/**
 * What one piece of work holds of a budget. Take before allocating. Closing gives everything back.
 * A lease and its parts are for one thread at a time.
 */
public final class Lease implements AutoCloseable {
  private final MemoryBudget budget;
  private final @Nullable Lease whole;
  private long held;
  private boolean closed;

  Lease(MemoryBudget budget, @Nullable Lease whole) {
    this.budget = budget;
    this.whole = whole;
  }

  /** For input whose size is already bounded. */
  public static Lease unlimited() {
    return new MemoryBudget(Long.MAX_VALUE).lease();
  }

  /** A lease for something shorter-lived. It ends with this one at the latest. */
  public Lease part() {
    return new Lease(budget, this);
  }

  /**
   * Holds this many bytes more.
   *
   * @throws OverBudgetException if there is no room, in which case nothing is taken
   */
  public void take(long bytes) {
    if (!tryTake(bytes)) {
      throw new OverBudgetException(budget.limit(), bytes <= budget.limit() - heldInAll());
    }
  }

  public boolean tryTake(long bytes) {
    if (isClosed() || !budget.tryTake(bytes)) {
      return false;
    }
    add(bytes);
    return true;
  }

  /** Takes or gives back, so as to hold this much. What its parts hold counts too. */
  public void resize(long bytes) {
    if (bytes > held) {
      take(bytes - held);
    } else if (bytes < held && !isClosed()) {
      budget.giveBack(held - bytes);
      add(bytes - held);
    }
  }

  public long held() {
    return held;
  }

  @Override
  public void close() {
    resize(0);
    closed = true;
  }

  private void add(long bytes) {
    for (Lease lease = this; lease != null; lease = lease.whole) {
      lease.held += bytes;
    }
  }

  private long heldInAll() {
    return whole == null ? held : whole.heldInAll();
  }

  private boolean isClosed() {
    return closed || (whole != null && whole.isClosed());
  }
}
