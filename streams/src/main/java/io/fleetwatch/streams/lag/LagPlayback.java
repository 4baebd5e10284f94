package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.MemoryFacts;
import io.fleetwatch.streams.lag.state.FleetTurn;
import io.fleetwatch.streams.lag.state.LagSettings;
import io.fleetwatch.streams.plumbing.Outlet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Plays reports to the live rules under a simulated clock, with no broker, to tell which alerts
 * they raise. It keeps every fact in memory.
 */
public final class LagPlayback {
  private static final class Played {
    final FleetState state;
    final MemoryFacts facts = new MemoryFacts();
    @Nullable Instant revisionDue;

    Played(FleetState state) {
      this.state = state;
    }
  }

  private final LagSettings settings;
  private final Map<FleetId, Played> fleets = new LinkedHashMap<>();
  private final List<Alert> alerts = new ArrayList<>();
  private final Outlet outlet =
      new Outlet(
          (key, item) -> {
            if (item.value() instanceof Alert alert) {
              alerts.add(alert);
            }
          });

  public LagPlayback(LagSettings settings) {
    this.settings = settings;
  }

  /**
   * The incidents that a history would have raised, had each fact arrived as soon as it could.
   *
   * @param reports records of the five fleet topics, in any order and of any namespace
   */
  public static List<Incident> incidentsOf(
      List<? extends SpecificRecord> reports, LagSettings settings) {
    List<Incident> incidents = new ArrayList<>();
    for (List<SpecificRecord> own : HistoryOrder.byFleet(reports)) {
      LagPlayback playback = new LagPlayback(settings);
      HistoryOrder.asLive(own, playback::deliver);
      incidents.addAll(playback.incidents());
    }
    incidents.sort(Comparator.comparing(Incident::startedAt));
    return incidents;
  }

  /** Takes a valid report that arrives at this time, which must not go back for its fleet. */
  public void deliver(SpecificRecord report, Instant at) {
    Played fleet =
        fleets.computeIfAbsent(
            FleetReport.of(report).fleet(), id -> new Played(FleetTurn.newState(id, at)));
    reviseDeferred(fleet, at);
    turn(fleet, at, turn -> turn.take(report, at));
  }

  /** Lets time pass, for revisions that were put off and for sources that have gone quiet. */
  public void advanceTo(Instant time) {
    for (Played fleet : fleets.values()) {
      reviseDeferred(fleet, time);
      turn(fleet, time, turn -> {});
    }
  }

  /** The episodes as they stand, by fleet and then onset. */
  public List<Episode> episodes() {
    return fleets.values().stream()
        .flatMap(
            fleet ->
                fleet
                    .facts
                    .between(FactKind.EPISODE, Instants.BEGINNING, Instants.FOREVER)
                    .stream())
        .map(fact -> FactKind.EPISODE.of(fact).getEpisode())
        .toList();
  }

  /** Each fleet's status as it stands. */
  public List<FleetStatus> statuses() {
    return fleets.values().stream().map(fleet -> fleet.state.getStatus()).toList();
  }

  /** Every record that the alerts topic would have got. */
  public List<Alert> alerts() {
    return List.copyOf(alerts);
  }

  /** In the order that they began. */
  public List<Incident> incidents() {
    Map<List<?>, Incident> incidents = new LinkedHashMap<>();
    for (Alert alert : alerts) {
      incidents.merge(
          List.of(alert.getId(), alert.getStartedAt()),
          new Incident(alert, null),
          (known, unused) -> known.with(alert));
    }
    return List.copyOf(incidents.values());
  }

  private void reviseDeferred(Played fleet, Instant until) {
    while (fleet.revisionDue != null && !fleet.revisionDue.isAfter(until)) {
      turn(fleet, fleet.revisionDue, FleetTurn::revise);
    }
  }

  private void turn(Played fleet, Instant now, Consumer<FleetTurn> work) {
    FleetTurn turn =
        new FleetTurn(fleet.state, fleet.facts, settings, outlet, now, fleet.revisionDue);
    work.accept(turn);
    fleet.revisionDue = turn.finish(Instants.BEGINNING);
  }
}
