package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RunReport;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Polls fleets and publishes what it reads. It keeps no time of its own: each call does what is due
 * by the clock, so a simulation can move that clock as fast as it likes.
 *
 * <p>Any number of processes may poll one fleet, since every report merges with its duplicates.
 */
public final class FleetPollers implements AutoCloseable {
  /** The longest gap that is filled, and so how far back published reports are worth recalling. */
  public static final Duration BACKFILL = Duration.ofHours(24);

  private static final int THREADS_PER_LANE = 8;
  private static final Duration DRAIN = Duration.ofSeconds(5);

  /** One kind of feed of one poller. Reads that wait for Kafka must not hold up the counts. */
  private record Lane(Poller poller, PolledFeed.Kind kind, ExecutorService threads) {}

  private final PollContext context;
  private final List<Poller> pollers = new ArrayList<>();
  private final List<Lane> lanes = new ArrayList<>();

  /**
   * Makes no call yet.
   *
   * @throws IllegalArgumentException as {@link FleetSource#pollers} does
   */
  public FleetPollers(
      List<FleetSource> sources, EventSink sink, Clock clock, MeterRegistry meters) {
    this.context = new PollContext(sink, clock, meters);
    sources.forEach(source -> pollers.addAll(source.pollers(context)));
    for (Poller poller : pollers) {
      for (PolledFeed.Kind kind : PolledFeed.Kind.values()) {
        lanes.add(new Lane(poller, kind, threads()));
      }
    }
  }

  /** Learns of runs, to tag the activities that start in them. Safe while polling. */
  public void recall(RunReport report) {
    if (mayWatch(report.getFleet())) {
      context.runs(report.getFleet()).remember(report);
    }
  }

  /** Learns what was published before a restart. Call it in log order, before the first poll. */
  public void recall(MetricReport report) {
    if (mayWatch(report.getFleet())) {
      context.published(report.getFleet()).metrics().remember(report);
    }
  }

  /** As {@link #recall(MetricReport)}. */
  public void recall(ActivityReport report) {
    if (mayWatch(report.getFleet())) {
      context.published(report.getFleet()).activities().remember(report);
    }
  }

  /** As {@link #recall(MetricReport)}. */
  public void recall(CapacityReport report) {
    if (mayWatch(report.getFleet())) {
      context.published(report.getFleet()).remember(report, context.now());
    }
  }

  /** Starts whatever is due and not still running, and returns at once. */
  public synchronized void startDue() {
    for (PolledFeed.Kind kind : PolledFeed.Kind.values()) {
      var unused = start(kind);
    }
  }

  /** Does whatever is due, and returns when it has been published or has failed. */
  public synchronized void pollDue() {
    for (PolledFeed.Kind kind : PolledFeed.Kind.values()) {
      start(kind).join();
    }
  }

  /** Gives polls under way a moment to be published. */
  @Override
  public synchronized void close() {
    lanes.forEach(lane -> lane.threads().shutdown());
    long deadline = System.nanoTime() + DRAIN.toNanos();
    for (Lane lane : lanes) {
      try {
        lane.threads().awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      lane.threads().shutdownNow();
    }
    pollers.forEach(Poller::close);
  }

  private CompletableFuture<Void> start(PolledFeed.Kind kind) {
    return CompletableFuture.allOf(
        lanes.stream()
            .filter(lane -> lane.kind() == kind && !lane.threads().isShutdown())
            .flatMap(
                lane ->
                    lane.poller().due(kind).stream()
                        .map(work -> CompletableFuture.runAsync(work, lane.threads())))
            .toArray(CompletableFuture<?>[]::new));
  }

  private boolean mayWatch(FleetId fleet) {
    return Namespaces.isLive(fleet) && pollers.stream().anyMatch(poller -> poller.mayWatch(fleet));
  }

  /** The queue is bounded by the number of feeds, since none is queued twice. */
  private static ExecutorService threads() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS_PER_LANE,
            THREADS_PER_LANE,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            FleetPollers::daemon);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "fleetwatch-poll");
    thread.setDaemon(true);
    return thread;
  }
}
