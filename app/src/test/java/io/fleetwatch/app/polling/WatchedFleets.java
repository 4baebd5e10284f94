package io.fleetwatch.app.polling;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.streams.lag.Incident;
import io.fleetwatch.streams.lag.LagPlayback;
import io.fleetwatch.streams.lag.state.LagSettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/**
 * The live pollers of a configuration, whose reports go to the live rules, on a simulated clock.
 */
final class WatchedFleets implements EventSink {
  private final LagPlayback rules = new LagPlayback(LagSettings.DEFAULTS);
  private final List<SpecificRecord> reports = new ArrayList<>();
  private final SimulatedClock clock;

  WatchedFleets(SimulatedClock clock) {
    this.clock = clock;
  }

  /** Has each of some processes poll in turn, a step apart, until a time. */
  void poll(List<List<FleetSource>> processes, Duration step, Instant end) {
    List<FleetPollers> all =
        processes.stream()
            .map(sources -> new FleetPollers(sources, this, clock, new SimpleMeterRegistry()))
            .toList();
    try {
      for (int turn = 0; clock.instant().isBefore(end); turn++) {
        all.get(turn % all.size()).pollDue();
        clock.advance(step);
        rules.advanceTo(clock.instant());
      }
    } finally {
      all.forEach(FleetPollers::close);
    }
  }

  @Override
  public synchronized <T extends SpecificRecord> CompletableFuture<Void> send(
      Topic<T> topic, T report) {
    reports.add(report);
    rules.deliver(report, clock.instant());
    return CompletableFuture.completedFuture(null);
  }

  <T> Stream<T> reports(Class<T> type) {
    return reports.stream().filter(type::isInstance).map(type::cast);
  }

  List<Episode> episodes(String resource) {
    return rules.episodes().stream()
        .filter(e -> e.getFleet().getResource().equals(resource))
        .toList();
  }

  List<Incident> incidents(String resource) {
    return rules.incidents().stream()
        .filter(i -> i.worst().getLabels().containsValue(resource))
        .toList();
  }

  List<Incident> pages(String resource) {
    return incidents(resource).stream().filter(Incident::paged).toList();
  }

  /** The pages that {@code report} would find in the sources' history. */
  static List<Incident> pagesInHistory(List<FleetSource> sources, Instant from, Instant to) {
    List<Incident> pages = new ArrayList<>();
    for (FleetSource source : sources) {
      source.history(
          from,
          to,
          history ->
              LagPlayback.incidentsOf(history.reports(), LagSettings.DEFAULTS).stream()
                  .filter(Incident::paged)
                  .forEach(pages::add));
    }
    return pages;
  }
}
