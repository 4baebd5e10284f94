package io.fleetwatch.producers.memory;

/**
 * How the heap is divided among the ways in. They are static because the heap is: however many taps
 * and routes a service has, together they take under half of it. Taps have shares of their own, so
 * that an upload never costs them coverage.
 */
public final class HeapShares {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** Exchanges that taps are reading. */
  public static final MemoryBudget TAPS = new MemoryBudget(HEAP / 8);

  /** Taps' records that wait for Kafka. */
  public static final MemoryBudget TAP_RECORDS = new MemoryBudget(Math.min(16 << 20, HEAP / 16));

  /** POSTed bodies, Data Capture files and a probe's replies, and all that is made of them. */
  public static final MemoryBudget UPLOADS = new MemoryBudget(HEAP / 4);

  private HeapShares() {}

  /** For a command that reads one file at a time and does nothing else. */
  public static MemoryBudget forCommand() {
    return new MemoryBudget(HEAP / 4 * 3);
  }
}
