package io.fleetwatch.bench.scorecard;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.simulator.fleets.FleetDay;
import io.fleetwatch.simulator.fleets.PlantedFault;
import io.fleetwatch.streams.lag.LagPlayback;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tells one seed's day, to find out why it was paged or was not. */
@Command(
    name = "fleet-day",
    mixinStandardHelpOptions = true,
    description = "Show one seed's fleet, episodes and alerts, each beside what was really so.")
final class FleetDayStory implements Callable<Integer> {
  private record Event(Instant time, String text) {}

  @Parameters(paramLabel = "SEED")
  long seed;

  @Option(names = "--fault", description = "Plant one of: ${COMPLETION-CANDIDATES}.")
  @Nullable PlantedFault fault;

  @Option(names = "--reports", description = "Also show each report that the source sends.")
  boolean reports;

  @Override
  public Integer call() {
    FleetDay day = fault == null ? FleetDay.healthy(seed) : FleetDay.with(fault, seed).orElse(null);
    if (day == null) {
      System.err.printf("The fleet of seed %d can't have that fault. Try another seed.%n", seed);
      return 2;
    }
    List<Event> events = new ArrayList<>();
    LagPlayback playback = new LagPlayback(LagSettings.DEFAULTS);
    day.play(
        (report, at) -> {
          if (reports) {
            events.add(new Event(at, "report " + report));
          }
          playback.deliver(report, at);
        },
        playback::advanceTo);
    playback.episodes().forEach(episode -> events.add(of(episode)));
    playback.alerts().forEach(alert -> events.add(of(alert)));
    day.harm()
        .ifPresent(
            harm -> {
              events.add(new Event(harm.planted(), "TRUTH the fault is planted"));
              events.add(new Event(harm.stranded(), "TRUTH users are short, with nothing coming"));
              events.add(new Event(harm.repaired(), "TRUTH the fault is repaired"));
            });
    events.sort(Comparator.comparing(Event::time));
    System.out.println(day);
    for (Event event : events) {
      System.out.printf("%s %s [%s]%n", event.time(), event.text(), day.truthAt(event.time()));
    }
    return 0;
  }

  private static Event of(Episode episode) {
    return new Event(
        episode.getOnset(),
        "episode by %s, %s, lag %s, limit %.0f s%s"
            .formatted(
                episode.getOnsetSource(),
                episode.getOutcome(),
                episode.getDecisionLagSeconds(),
                episode.getLimitSeconds(),
                episode.getOverLimit() ? ", OVER" : ""));
  }

  private static Event of(Alert alert) {
    return new Event(
        alert.getUpdatedAt(),
        "%s %s %s: %s"
            .formatted(alert.getSeverity(), alert.getState(), alert.getKind(), alert.getSummary()));
  }
}
