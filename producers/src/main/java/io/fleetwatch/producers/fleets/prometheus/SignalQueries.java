package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's signals as PromQL queries, each giving one series. Any source's fleet may have them.
 */
public record SignalQueries(PrometheusServer server, Map<Signal, String> queries) {
  public SignalQueries {
    queries = Collections.unmodifiableMap(new TreeMap<>(queries));
  }

  public @Nullable String of(Signal signal) {
    return queries.get(signal);
  }

  /** Tries each query. One with no value is only a warning, since the fleet may be idle. */
  public void check(FleetCheck check, Instant now) {
    queries.forEach(
        (signal, query) ->
            new QueryCheck(server, check, now)
                .ask(signal.name().toLowerCase(Locale.ROOT), query, check::warn));
  }
}
