package io.fleetwatch.producers.fleets;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives pollers in real time, and closes them with itself. */
public final class PollSchedule implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PollSchedule.class);
  private static final long TICK_MILLIS = 200;

  private final FleetPollers pollers;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(FleetPollers::daemon);

  /** Starts polling as soon as {@code ready} holds. */
  public PollSchedule(FleetPollers pollers, BooleanSupplier ready) {
    this.pollers = pollers;
    var unused =
        timer.scheduleWithFixedDelay(() -> tick(ready), 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdown();
    pollers.close();
  }

  private void tick(BooleanSupplier ready) {
    try {
      if (ready.getAsBoolean()) {
        pollers.startDue();
      }
    } catch (RuntimeException e) {
      // The executor would silently cancel every later tick.
      LOG.error("Could not start the polls that are due", e);
    }
  }
}
