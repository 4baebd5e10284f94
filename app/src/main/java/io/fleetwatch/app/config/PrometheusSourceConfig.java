package io.fleetwatch.app.config;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.prometheus.PrometheusFleetSettings;
import io.fleetwatch.producers.fleets.prometheus.PrometheusServer;
import io.fleetwatch.producers.fleets.prometheus.PrometheusSource;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Signal;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Fleets whose counts are queries in a {@code prometheus} block. */
final class PrometheusSourceConfig implements SourceConfig {
  private final List<PrometheusFleetSettings> fleets = new ArrayList<>();

  @Override
  public boolean ownsFleet(Section entry) {
    return entry.has("prometheus");
  }

  @Override
  public Optional<FleetId> addFleet(Section entry) {
    String cluster = entry.string("cluster").orElse("");
    Optional<FleetId> id =
        entry
            .required("resource", Section::text)
            .map(name -> FleetId.newBuilder().setRegion(cluster).setResource(name).build());
    FleetOptions options = FleetOptionsConfig.read(entry, PrometheusSource.USUAL);
    Duration stabilization =
        FleetOptionsConfig.wholeSeconds(entry, "stabilization", Duration.ofHours(1)).orElse(null);
    Duration cooldown =
        FleetOptionsConfig.wholeSeconds(entry, "cooldown", Duration.ofHours(1)).orElse(null);
    Section block = entry.section("prometheus");
    Optional<SignalQueries> signals =
        signals(block, EnumSet.of(Signal.LOAD, Signal.LATENCY, Signal.DEMAND));
    String desired = block.required("desired", Section::text).orElse("");
    String ready = block.required("ready", Section::text).orElse("");
    String max = block.string("max").orElse(null);
    String updated = block.string("updated").orElse(null);
    String existing = block.string("existing").orElse(null);
    if (block.has("load") && !entry.has("load_threshold")) {
      entry.problem("load_threshold", "goes together with prometheus.load; give both or neither");
    }
    if (entry.has("load_threshold") && !block.has("load") && !block.has("demand")) {
      entry.problem("load_threshold", "has no effect without prometheus.demand or prometheus.load");
    }
    if (entry.has("wake_threshold") && !block.has("demand")) {
      entry.problem("wake_threshold", "has no effect without prometheus.demand");
    }
    if (options.slo() != null && !block.has("latency")) {
      block.problem("latency", "is required with slo");
    }
    if (id.isPresent() && signals.isPresent()) {
      fleets.add(
          new PrometheusFleetSettings(
              id.get(),
              desired,
              ready,
              max,
              updated,
              existing,
              stabilization,
              cooldown,
              signals.get(),
              options));
    }
    return id;
  }

  @Override
  public boolean addRule(Section entry) {
    return false;
  }

  @Override
  public Optional<FleetSource> source() {
    return fleets.isEmpty()
        ? Optional.empty()
        : Optional.of(new PrometheusSource(List.copyOf(fleets)));
  }

  /**
   * A {@code prometheus} block's server, and its queries for the signals that are allowed there.
   */
  static Optional<SignalQueries> signals(Section block, Set<Signal> allowed) {
    Optional<URI> url = block.required("url", PrometheusSourceConfig::serverUrl);
    Map<String, String> headers = block.properties("headers");
    headers.forEach(
        (name, value) -> {
          // The HTTP client's own complaint would quote the value.
          if (!name.matches("[\\w-]+") || !value.matches("[ -~]*")) {
            block.problem("headers." + name, "must be an HTTP header, in ASCII on one line");
          }
        });
    Map<Signal, String> queries = new EnumMap<>(Signal.class);
    for (Signal signal : allowed) {
      block
          .string(signal.name().toLowerCase(Locale.ROOT))
          .ifPresent(query -> queries.put(signal, query));
    }
    return url.map(u -> new SignalQueries(new PrometheusServer(u, headers), queries));
  }

  private static URI serverUrl(String text) {
    URI url = Section.url(text);
    if (url.getUserInfo() != null || url.getQuery() != null || url.getFragment() != null) {
      throw new IllegalArgumentException(
          "must hold no login or query; send credentials in headers");
    }
    return url;
  }
}
