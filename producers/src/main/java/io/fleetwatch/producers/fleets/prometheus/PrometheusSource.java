package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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

  private static FleetCheck.Result check(PrometheusFleetSettings fleet, Instant now) {
    FleetCheck check = new FleetCheck();
    QueryCheck counts = new QueryCheck(fleet.server(), check, now);
    counts.ask("desired", fleet.desired(), check::fail);
    counts.ask("ready", fleet.ready(), check::fail);
    if (fleet.max() != null) {
      counts.ask("max", fleet.max(), check::warn);
    }
    fleet.signals().check(check, now);
    if (fleet.signals().of(Signal.LOAD) == null && fleet.options().slo() == null) {
      check.warn("It has no load query and no slo, so only a run's spike opens an episode");
    }
    return check.result(
        "fleet " + fleet.id().getResource() + " in Prometheus at " + fleet.server());
  }
}
