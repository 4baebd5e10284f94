package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.FleetCheck;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.Consumer;

/** Tries queries for {@code doctor}. */
record QueryCheck(PrometheusServer server, FleetCheck check, Instant now) {
  /** Notes the query's latest value under its configuration key, or else that it has none. */
  void ask(String key, String query, Consumer<String> ifEmpty) {
    Instant end = now.truncatedTo(ChronoUnit.SECONDS);
    PrometheusApi api = new PrometheusApi(server);
    check
        .attempt(() -> api.range(query, end.minusSeconds(60), end, new Buckets(15)).agreedAt(end))
        .ifPresent(
            range -> {
              Map.Entry<Instant, Double> last = range.values().lastEntry();
              if (last == null) {
                ifEmpty.accept("The %s query gives no value: %s".formatted(key, query));
              } else {
                check.fact(key + " " + last.getValue());
              }
            });
  }
}
