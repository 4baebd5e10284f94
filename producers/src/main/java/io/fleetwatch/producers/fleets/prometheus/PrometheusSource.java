package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The configured fleets in Prometheus. */
public record PrometheusSource(List<PrometheusFleetSettings> fleets) implements FleetSource {
  /** The pace of polling, unless an entry gives its own. */
  public static final FleetOptions USUAL =
      FleetOptions.every(Duration.ofSeconds(15), Duration.ofSeconds(15), Duration.ofMinutes(1));

  @Override
  public List<FleetId> named() {
    return fleets.stream().map(PrometheusFleetSettings::id).toList();
  }

  @Override
  public boolean discovers() {
    return false;
  }

  @Override
  public List<Poller> pollers(PollContext context) {
    Map<PrometheusServer, List<PrometheusFleet>> servers = new LinkedHashMap<>();
    for (PrometheusFleetSettings fleet : fleets) {
      if (context.watch(fleet.id())) {
        servers
            .computeIfAbsent(fleet.server(), server -> new ArrayList<>())
            .add(new PrometheusFleet(fleet, context));
      }
    }
    return servers.values().stream().<Poller>map(ServerPoller::new).toList();
  }

  @Override
  public List<FleetCheck.Result> check(Instant now) {
    return fleets.stream().map(fleet -> check(fleet, now)).toList();
  }

  @Override
  public void history(Instant from, Instant to, Consumer<FleetHistory> each) {
    for (PrometheusFleetSettings fleet : fleets) {
      each.accept(
          PollException.about("the history of " + fleet.subject(), () -> history(fleet, from, to)));
    }
  }

  private static FleetHistory history(PrometheusFleetSettings fleet, Instant from, Instant to) {
    SteppedQueries queries = new SteppedQueries(fleet.id(), fleet.server(), fleet.options());
    CountQueries counts = new CountQueries(fleet, queries);
    List<CapacityReport> capacity =
        queries.readAll(from, to, (start, end) -> counts.read(start, end, to));
    Instant first =
        capacity.stream()
            .flatMap(report -> report.getPolls().stream())
            .findFirst()
            .orElseThrow(
                () ->
                    new PollException(
                        "The query " + fleet.desired() + " gives no count since " + from))
            .getTime();
    List<String> caveats = new ArrayList<>();
    if (first.isAfter(queries.steps().ceiling(from))) {
      caveats.add("Prometheus has no count from before " + first + ".");
    }
    if (capacity.stream()
        .flatMap(report -> report.getPolls().stream())
        .allMatch(poll -> poll.getCurrent() == null)) {
      caveats.add(
          "The query "
              + fleet.ready()
              + " gives no count, so capacity that was lost, or never came, can't be seen.");
    }
    SignalQueries signals = fleet.withLoad();
    List<MetricReport> metrics =
        PrometheusSignals.history(fleet.id(), signals, fleet.options(), from, to, caveats::add);
    String load = signals.of(Signal.LOAD);
    if (load != null
        && metrics.stream()
            .flatMap(report -> report.getPoints().stream())
            .noneMatch(point -> point.getSignal() == Signal.LOAD)
        && capacity.stream()
            .flatMap(report -> report.getPolls().stream())
            .anyMatch(poll -> !Objects.equals(poll.getCurrent(), 0))) {
      throw new PollException(
          "The query %s gives no value, so a rise in load would go unseen".formatted(load));
    }
    if (load == null && fleet.options().slo() == null) {
      caveats.add("It has no load and no slo, so no decision is judged.");
    }
    return new FleetHistory(fleet.id(), capacity, metrics, List.of(), List.copyOf(caveats));
  }

  private static FleetCheck.Result check(PrometheusFleetSettings fleet, Instant now) {
    FleetCheck check = new FleetCheck();
    QueryCheck counts = new QueryCheck(fleet.server(), check, now);
    counts.ask("desired", fleet.desired(), check::fail);
    counts.ask("ready", fleet.ready(), check::fail);
    if (fleet.max() != null) {
      counts.ask("max", fleet.max(), check::warn);
    }
    if (fleet.existing() != null) {
      counts.ask("existing", fleet.existing(), check::warn);
    }
    if (fleet.updated() != null) {
      counts.ask("updated", fleet.updated(), check::warn);
    }
    if (!check.failed()) {
      SampleAge.query(fleet.desired(), fleet.ready()).ifPresent(counts::age);
    }
    fleet.withLoad().check(check, now);
    if (fleet.withLoad().of(Signal.LOAD) == null && fleet.options().slo() == null) {
      check.warn("It has no load query and no slo, so only a run's spike opens an episode");
    }
    return check.result(fleet.subject());
  }
}
