package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** What all of one process's pollers share. */
public final class PollContext {
  private static final int LONGEST_CAUSE = 500;

  private final ReportPublisher outbox;
  private final Clock clock;
  private final MeterRegistry meters;
  private final CapacityBacklog.Gate gate = new CapacityBacklog.Gate();
  private final Map<String, Published> published = new ConcurrentHashMap<>();
  private final Map<String, RunWindows> runs = new ConcurrentHashMap<>();
  private final Set<String> watched = ConcurrentHashMap.newKeySet();

  PollContext(EventSink sink, Clock clock, MeterRegistry meters) {
    this.outbox = new ReportPublisher(sink);
    this.clock = clock;
    this.meters = meters;
  }

  /** The time, as precisely as a record holds it. */
  public Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS);
  }

  public ReportPublisher outbox() {
    return outbox;
  }

  public MeterRegistry meters() {
    return meters;
  }

  public PolledFeed feed(PolledFeed.Kind kind, FleetId fleet, Duration interval) {
    return new PolledFeed(
        kind, fleet, interval, false, clock, meters, onFailure(kind, fleet, interval));
  }

  /** A feed that is due at multiples of its interval, so that several fleets can share a call. */
  public PolledFeed alignedFeed(PolledFeed.Kind kind, FleetId fleet, Duration interval) {
    return new PolledFeed(
        kind, fleet, interval, true, clock, meters, onFailure(kind, fleet, interval));
  }

  public CapacityBacklog backlog(FleetId fleet) {
    return new CapacityBacklog(
        outbox.sink(), gate, report -> published(fleet).remember(report, now()));
  }

  public Published published(FleetId fleet) {
    return published.computeIfAbsent(Keys.of(fleet), key -> new Published(fleet));
  }

  public RunWindows runs(FleetId fleet) {
    return runs.computeIfAbsent(Keys.of(fleet), key -> new RunWindows());
  }

  /** Whether the fleet was free to be watched. Several rules may find one fleet. */
  public boolean watch(FleetId fleet) {
    return watched.add(Keys.of(fleet));
  }

  /** What was published is kept as long as a restart would recall it, in case a fleet returns. */
  public void forget(List<FleetId> fleets) {
    for (FleetId fleet : fleets) {
      runs.remove(Keys.of(fleet));
      watched.remove(Keys.of(fleet));
    }
    Instant oldest = now().minus(FleetPollers.BACKFILL);
    published
        .entrySet()
        .removeIf(e -> !watched.contains(e.getKey()) && !e.getValue().polledSince(oldest));
  }

  public List<FleetId> promisedButUnwatched() {
    return published.values().stream()
        .filter(Published::promised)
        .map(Published::fleet)
        .filter(fleet -> !watched.contains(Keys.of(fleet)))
        .toList();
  }

  /** A fleet that can't be polled at all would otherwise leave no trace on the topics. */
  private Consumer<String> onFailure(PolledFeed.Kind kind, FleetId fleet, Duration interval) {
    if (kind != PolledFeed.Kind.CAPACITY) {
      return cause -> {};
    }
    return cause -> {
      CapacityReport report =
          CapacityReport.newBuilder()
              .setFleet(fleet)
              .setPollIntervalSeconds((int) interval.toSeconds())
              .setFailure(cause.substring(0, Math.min(cause.length(), LONGEST_CAUSE)))
              .build();
      // The next failure sends it again, so nothing waits for Kafka here.
      var unused = outbox.sink().send(Topics.CAPACITY, report);
    };
  }

  public int watchedCount() {
    return watched.size();
  }
}
