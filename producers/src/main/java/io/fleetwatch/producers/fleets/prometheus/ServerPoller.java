package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Poller;
import io.fleetwatch.schemas.fleets.FleetId;
import java.util.List;

/** The fleets behind one Prometheus server. */
record ServerPoller(List<PrometheusFleet> fleets) implements Poller {
  @Override
  public List<Runnable> due(PolledFeed.Kind kind) {
    return fleets.stream().flatMap(fleet -> fleet.due(kind).stream()).toList();
  }

  @Override
  public boolean mayWatch(FleetId fleet) {
    return fleets.stream().anyMatch(own -> own.id().equals(fleet));
  }

  @Override
  public void close() {
    fleets.forEach(PrometheusFleet::close);
  }
}
