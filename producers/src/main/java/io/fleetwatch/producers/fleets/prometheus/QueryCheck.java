package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.PollException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.Consumer;

/** Tries queries for {@code doctor}. */
record QueryCheck(PrometheusServer server, FleetCheck check, Instant now) {
  /** Notes the query's latest value under its configuration key, or else that it has none. */
  void ask(String key, String query, Consumer<String> ifEmpty) {
    check
        .attempt(() -> lastMinute(query))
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

  /** Polling does without the age of samples, so failing to read it is only a warning. */
  void age(String query) {
    try {
      lastMinute(query).values().values().stream()
          .max(Double::compare)
          .ifPresent(age -> check.fact("counts up to " + Math.round(age) + " s old"));
    } catch (PollException e) {
      check.warn(
          "The age of the counts is unknown, so a lag's range leaves it out. "
              + PollException.describe(e));
    }
  }

  private PrometheusApi.Range lastMinute(String query) {
    Instant end = now.truncatedTo(ChronoUnit.SECONDS);
    return new PrometheusApi(server)
        .range(query, end.minusSeconds(60), end, new Buckets(15))
        .agreedAt(end);
  }
}
