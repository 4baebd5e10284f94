package io.fleetwatch.app.notify;

import io.fleetwatch.app.text.Failures;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one receiver's delivery on its own thread, and starts it again after any trouble. */
final class DeliveryThread {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryThread.class);
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final Receiver receiver;
  private final Delivery delivery;
  private final Counter errors;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final Thread thread;

  DeliveryThread(Receiver receiver, Delivery delivery, MeterRegistry meters) {
    this.receiver = receiver;
    this.delivery = delivery;
    this.errors =
        Counter.builder("fleetwatch.notifier.errors")
            .description(
                "Times that a receiver's delivery started again after trouble with Kafka or the registry")
            .tags("receiver", receiver.name(), "type", receiver.type().word())
            .register(meters);
    this.thread = new Thread(this::run, "notify-" + receiver.name());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Lets the message in hand be finished. */
  void stop() {
    stopping.countDown();
  }

  /** Interrupts it if it has not stopped by the deadline. */
  void awaitStop(long deadlineNanos) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
    thread.interrupt();
    thread.join(RETRY.toMillis());
  }

  private void run() {
    try {
      while (stopping.getCount() > 0) {
        try {
          delivery.step();
        } catch (RuntimeException e) {
          recover(e);
        }
      }
    } catch (InterruptedException expected) {
      // Stopped in mid-request. The message was not committed, so it will be sent again.
    } finally {
      Thread.interrupted();
      reset();
    }
  }

  private void recover(RuntimeException failure) throws InterruptedException {
    if (stopping.getCount() > 0) {
      errors.increment();
      LOG.warn(
          "Delivery stopped and will resume: receiver={} cause={}",
          receiver,
          Failures.describe(failure));
      reset();
      boolean unused = stopping.await(RETRY.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private void reset() {
    try {
      delivery.reset();
    } catch (RuntimeException e) {
      LOG.debug("A consumer did not close cleanly: receiver={}", receiver, e);
    }
  }
}
