package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fleet whose counts are PromQL queries, on the same server as its signals.
 *
 * @param updated how many replicas are on the newest version
 * @param existing how many replicas there are, ready or not, with those that a deploy adds
 * @param stabilization how long load must stay high before the autoscaler acts
 * @param cooldown how long it may then hold back
 */
public record PrometheusFleetSettings(
    FleetId id,
    String desired,
    String ready,
    @Nullable String max,
    @Nullable String updated,
    @Nullable String existing,
    @Nullable Duration stabilization,
    @Nullable Duration cooldown,
    SignalQueries signals,
    FleetOptions options) {
  PrometheusServer server() {
    return signals.server();
  }

  String subject() {
    return "fleet " + id.getResource() + " in Prometheus at " + server();
  }

  /**
   * The signals that are read. Without a query of its own, load is demand over the desired count.
   * Unlike an average over the replicas that serve, that does not rise during a deploy.
   */
  SignalQueries withLoad() {
    if (!derivesLoad()) {
      return signals;
    }
    Map<Signal, String> queries = new HashMap<>(signals.queries());
    // An HPA shares the total among a deploy's extra pods too.
    String sharers =
        existing == null
            ? "max(%s)".formatted(desired)
            : "(max(%1$s) > max(%2$s) or max(%2$s))".formatted(existing, desired);
    queries.put(Signal.LOAD, "max(%s) / (%s > 0)".formatted(signals.of(Signal.DEMAND), sharers));
    return new SignalQueries(server(), queries);
  }

  FleetPolicy policy(@Nullable Integer maxCapacity) {
    return options
        .configuredPolicy()
        .setPlatform(desired.contains("kube_") ? Platform.KUBERNETES : null)
        .setLoadMetric(withLoad().of(Signal.LOAD))
        .setLoadCountsDesired(derivesLoad())
        .setMaxCapacity(maxCapacity)
        .setStabilizationSeconds(seconds(stabilization))
        .setCooldownSeconds(seconds(cooldown))
        .build();
  }

  private static @Nullable Integer seconds(@Nullable Duration duration) {
    return duration == null ? null : Math.toIntExact(duration.toSeconds());
  }

  private boolean derivesLoad() {
    return signals.of(Signal.LOAD) == null
        && signals.of(Signal.DEMAND) != null
        && options.loadThreshold() != null;
  }
}
