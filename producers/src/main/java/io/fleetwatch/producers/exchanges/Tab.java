package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.memory.Lease;

/** Charges many small amounts to a lease in few steps, since all threads share its budget. */
final class Tab implements AutoCloseable {
  private static final int STEP = 1 << 14;

  private final Lease memory;
  private long owed;

  Tab(Lease whole) {
    memory = whole.part();
  }

  /** A tab for something shorter-lived. */
  Tab(Tab whole) {
    this(whole.memory);
  }

  void add(long bytes) {
    owed += bytes;
    if (owed >= STEP) {
      settle();
    }
  }

  /** Charges the remainder, for what is going to be kept. */
  void settle() {
    memory.take(owed);
    owed = 0;
  }

  long total() {
    return memory.held() + owed;
  }

  @Override
  public void close() {
    memory.close();
  }
}
