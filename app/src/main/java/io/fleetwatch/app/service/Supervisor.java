package io.fleetwatch.app.service;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Backoff;
import io.fleetwatch.schemas.Outages;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a part's failure to that part: says that it is down, and starts it again until it is up.
 */
final class Supervisor implements Part {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));
  private static final Duration TICK = Duration.ofMillis(100);

  /** A topology that fails on one record is running for a moment after every start. */
  private static final Duration SETTLING = Duration.ofSeconds(3);

  /**
   * How a part is spoken of.
   *
   * @param name in a sentence, after "the"
   * @param cost what stops while it is down
   */
  record Description(String label, String name, String cost, String remedy) {}

  /** Starts the part anew. Later trouble goes to {@code failed}, from any thread. */
  interface Starter {
    Part start(Consumer<Throwable> failed);
  }

  /** One start of the part, and the first thing that went wrong with it. */
  private record Attempt(Part part, AtomicReference<@Nullable Throwable> trouble) {}

  private final Description description;
  private final Starter starter;
  private final Services services;
  private final FailureStreak streak = new FailureStreak();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread thread;
  private volatile Attempt attempt;
  private volatile @Nullable PartFailure failure;

  /** Throws if Kafka refuses a setting, which no later start would mend. */
  Supervisor(Description description, Services services, Starter starter) {
    this.description = description;
    this.services = services;
    this.starter = starter;
    this.attempt = start();
    Throwable trouble = attempt.trouble().get();
    for (Throwable cause = trouble; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConfigException && !Outages.isTemporary(cause)) {
        attempt.part().close();
        throw new UserError(
            "Can't start the " + description.name() + ": " + cause.getMessage(), cause);
      }
    }
    Gauge.builder("fleetwatch.part.down", () -> failure == null ? 0 : 1)
        .description("1 while a part has failed and has not yet recovered; /readyz says why")
        .tag("part", description.label())
        .register(services.meters());
    this.thread = new Thread(this::supervise, "supervise-" + description.label());
    thread.start();
  }

  @Override
  public Optional<String> waitingFor() {
    return failure == null && attempt.trouble().get() == null
        ? attempt.part().waitingFor()
        : Optional.of("the " + description.name() + ", which is down");
  }

  @Override
  public Optional<PartFailure> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public void close() {
    closing.countDown();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Attempt start() {
    AtomicReference<@Nullable Throwable> trouble = new AtomicReference<>();
    try {
      return new Attempt(starter.start(cause -> trouble.compareAndSet(null, cause)), trouble);
    } catch (RuntimeException | LinkageError e) {
      trouble.set(e);
      return new Attempt(Part.NONE, trouble);
    }
  }

  private void supervise() {
    while (true) {
      Optional<Duration> pause = awaitTrouble().map(this::report);
      try {
        attempt.part().close();
      } catch (RuntimeException e) {
        LOG.warn("A part did not stop cleanly: part={}", description.label(), e);
      }
      if (pause.isEmpty() || closesWithin(pause.get())) {
        return;
      }
      attempt = start();
    }
  }

  /** Empty if this is closed first. */
  private Optional<Throwable> awaitTrouble() {
    long lastUnready = System.nanoTime();
    while (attempt.trouble().get() == null) {
      if (attempt.part().waitingFor().isPresent()) {
        lastUnready = System.nanoTime();
      } else if (failure != null && System.nanoTime() - lastUnready > SETTLING.toNanos()) {
        LOG.info("The {} is up again: part={}", description.name(), description.label());
        failure = null;
      }
      if (closesWithin(TICK)) {
        return Optional.empty();
      }
    }
    return Optional.ofNullable(attempt.trouble().get());
  }

  /** Returns the pause before the next start. */
  private Duration report(Throwable trouble) {
    PartFailure before = failure;
    Instant since = before == null ? services.clock().instant() : before.since();
    PartFailure now =
        new PartFailure(
            description.label(),
            since,
            "The " + description.name() + " is down, so " + description.cost() + ".",
            Failures.describe(trouble),
            description.remedy());
    failure = now;
    int failures = streak.add();
    if (before == null || Integer.bitCount(failures) == 1) {
      LOG.atError()
          .setCause(before == null ? trouble : null)
          .log(
              "{} {} part={} failures={} cause={}",
              now.summary(),
              now.remedy(),
              now.part(),
              failures,
              now.cause());
    }
    return BACKOFF.after(failures);
  }

  private boolean closesWithin(Duration patience) {
    try {
      return closing.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      return true;
    }
  }
}
