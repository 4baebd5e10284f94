package io.fleetwatch.app.notify;

/** The work for one receiver. It has a thread to itself, so a dead receiver delays no other. */
interface Delivery {
  /** Waits briefly for something to do, and does it. */
  void step() throws InterruptedException;

  /** Lets go of what it holds. A later step starts afresh. */
  default void reset() {}
}
