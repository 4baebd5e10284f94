package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.schemas.Backoff;
import io.fleetwatch.schemas.fleets.FleetId;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thing that is read again and again for one fleet: when it is next due, and how it fares. */
public final class PolledFeed implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PolledFeed.class);
  private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(5);

  /** Counts that are missed are gone, so a feed that is usually quick must come back quickly. */
  private static final int MOST_INTERVALS = 6;

  /** The {@code feed} label. Each kind builds on those before it. */
  public enum Kind {
    DISCOVERY,
    POLICY,
    CAPACITY,
    ACTIVITIES,
    ALARMS,
    METRICS
  }

  private final Kind kind;
  private final FleetId fleet;
  private final Duration interval;
  private final boolean aligned;
  private final Clock clock;
  private final MeterRegistry meters;
  private final Meter staleness;
  private final Consumer<String> failed;

  private Instant due;
  private Instant started;
  private volatile Instant succeeded;
  private boolean running;
  private boolean hurried;
  private boolean tried;
  private int failuresInARow;
  private @Nullable FailureReason lastReason;

  /** {@code failed} is told why, whenever the source could not be read. It must not throw. */
  PolledFeed(
      Kind kind,
      FleetId fleet,
      Duration interval,
      boolean aligned,
      Clock clock,
      MeterRegistry meters,
      Consumer<String> failed) {
    this.failed = failed;
    this.kind = kind;
    this.fleet = fleet;
    this.interval = interval;
    this.aligned = aligned;
    this.clock = clock;
    this.meters = meters;
    this.due = clock.instant();
    this.started = due;
    this.succeeded = due;
    this.staleness =
        Gauge.builder("fleetwatch.poll.staleness", this, PolledFeed::stalenessSeconds)
            .description(
                "Time since a feed was last read and published in full; a discovery rule's resource is discovery/INDEX/KIND")
            .baseUnit("seconds")
            .tags(
                Tags.of(
                    "feed", label(kind),
                    "account", fleet.getAccount(),
                    "region", fleet.getRegion(),
                    "resource", fleet.getResource()))
            .register(meters);
    for (FailureReason reason : FailureReason.values()) {
      failures(reason).increment(0);
    }
  }

  /** The work wrapped in this feed's bookkeeping, if it is due. It must then be run. */
  public Optional<Runnable> ifDue(Runnable work) {
    return claim() ? Optional.of(() -> run(work)) : Optional.empty();
  }

  /** Whether it is due. If so, it is not due again until {@link #run} has returned. */
  public synchronized boolean claim() {
    Instant now = clock.instant();
    if (running || (now.isBefore(due) && !(hurried && failuresInARow == 0))) {
      return false;
    }
    running = true;
    hurried = false;
    started = now;
    return true;
  }

  /** Does claimed work. Never throws. */
  public void run(Runnable work) {
    try {
      work.run();
      succeed();
    } catch (RuntimeException e) {
      fail(e);
      if (FailureReason.of(e) != FailureReason.KAFKA && !Thread.currentThread().isInterrupted()) {
        failed.accept(PollException.describe(e));
      }
    }
  }

  /** Makes it due at once, unless it is backing off. */
  public synchronized void hurry() {
    hurried = true;
  }

  public synchronized boolean tried() {
    return tried;
  }

  @Override
  public void close() {
    meters.remove(staleness);
  }

  private synchronized void succeed() {
    if (lastReason != null) {
      LOG.info(
          "Polling works again: feed={} region={} resource={}",
          label(kind),
          fleet.getRegion(),
          fleet.getResource());
    }
    failuresInARow = 0;
    lastReason = null;
    succeeded = clock.instant();
    finish(onTime());
  }

  private synchronized void fail(RuntimeException failure) {
    FailureReason reason = FailureReason.of(failure);
    failures(reason).increment();
    if (reason != lastReason && !Thread.currentThread().isInterrupted()) {
      LOG.warn(
          "Polling failed and will be tried again: feed={} region={} resource={} cause={}",
          label(kind),
          fleet.getRegion(),
          fleet.getResource(),
          PollException.describe(failure));
    }
    lastReason = reason;
    // Counts can't be read afterwards, so Kafka's trouble must not slow their polling.
    failuresInARow = reason == FailureReason.KAFKA ? 0 : failuresInARow + 1;
    finish(failuresInARow == 0 ? onTime() : afterBackoff());
  }

  private void finish(Instant next) {
    due = next;
    running = false;
    tried = true;
  }

  private Instant onTime() {
    if (aligned) {
      return new Buckets(interval).floor(clock.instant()).plus(interval);
    }
    Instant next = (started.isBefore(due) ? started : due).plus(interval);
    return next.isAfter(started) ? next : started.plus(interval);
  }

  private Instant afterBackoff() {
    Instant next = clock.instant().plus(backoff());
    return aligned ? new Buckets(interval).ceiling(next) : next;
  }

  /** Doubles from the interval, with jitter so that fleets throttled together come back apart. */
  private Duration backoff() {
    Duration most =
        Collections.min(List.of(interval.multipliedBy(MOST_INTERVALS), LONGEST_BACKOFF));
    return new Backoff(interval.multipliedBy(2), Collections.max(List.of(interval, most)))
        .after(failuresInARow);
  }

  private Counter failures(FailureReason reason) {
    return Counter.builder("fleetwatch.poll.failures")
        .description("Polls that failed, by feed and reason")
        .tags("feed", label(kind), "reason", label(reason))
        .register(meters);
  }

  private double stalenessSeconds() {
    return Math.max(0, Duration.between(succeeded, clock.instant()).toMillis() / 1000.0);
  }

  private static String label(Enum<?> symbol) {
    return symbol.name().toLowerCase(Locale.ROOT);
  }
}
