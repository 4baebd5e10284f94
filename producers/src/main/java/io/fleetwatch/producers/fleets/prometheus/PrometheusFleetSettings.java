package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.schemas.fleets.FleetId;
import org.jspecify.annotations.Nullable;

/** A fleet whose counts are PromQL queries, on the same server as its signals. */
public record PrometheusFleetSettings(
    FleetId id,
    String desired,
    String ready,
    @Nullable String max,
    SignalQueries signals,
    FleetOptions options) {
  PrometheusServer server() {
    return signals.server();
  }
}
