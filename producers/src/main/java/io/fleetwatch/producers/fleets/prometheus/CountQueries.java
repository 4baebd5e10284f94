package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.DeployProgress;
import io.fleetwatch.producers.fleets.PollBatches;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.prometheus.PrometheusApi.Range;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the answers to a fleet's queries for counts into reports. */
record CountQueries(PrometheusFleetSettings settings, SteppedQueries queries) {
  private static final Logger LOG = LoggerFactory.getLogger(CountQueries.class);

  /** Prometheus 2.42's time for {@code timestamp} grows with the square of a query's steps. */
  private static final int AGE_STEPS = 500;

  /** The polls at each step from start to end, both included, and at least the mark after them. */
  List<CapacityReport> read(Instant start, Instant end, Instant now) {
    Range desired = queries.ask(settings.desired(), start, end, now);
    Range ready = queries.ask(settings.ready(), start, end, now);
    Range max = queries.ask(settings.max(), start, end, now);
    Range updated = queries.ask(settings.updated(), start, end, now);
    Range existing =
        queries.ask(settings.updated() == null ? null : settings.existing(), start, end, now);
    Map<Instant, Double> ages = ages(start, end, now);
    // A poll that lacked the desired count or the maximum would pass for a failure to decide.
    List<CapacityPoll> polls =
        desired.values().keySet().stream()
            .filter(time -> count(desired, time) != null && !max.disputed().contains(time))
            .map(
                time ->
                    CapacityPoll.newBuilder()
                        .setTime(time)
                        .setDesired(count(desired, time))
                        .setCurrent(count(ready, time))
                        .setUpdated(
                            DeployProgress.updated(
                                count(desired, time), count(existing, time), count(updated, time)))
                        .setAgeSeconds(rounded(ages.get(time)))
                        .build())
            .toList();
    CapacityReport template =
        CapacityReport.newBuilder()
            .setFleet(settings.id())
            .setPollIntervalSeconds(queries.steps().seconds())
            .setReportsMetrics(!settings.signals().queries().isEmpty())
            .build();
    Map<@Nullable Integer, FleetPolicy> policies = new HashMap<>();
    return PollBatches.of(
        template,
        polls,
        poll -> policies.computeIfAbsent(count(max, poll.getTime()), settings::policy),
        end.plusMillis(1));
  }

  /** The query is ours and not the user's, so the counts must not depend on it. */
  private Map<Instant, Double> ages(Instant start, Instant end, Instant now) {
    String query = SampleAge.query(settings.desired(), settings.ready()).orElse(null);
    long step = queries.steps().seconds();
    Map<Instant, Double> ages = new HashMap<>();
    try {
      for (Instant from = start; !from.isAfter(end); from = from.plusSeconds(AGE_STEPS * step)) {
        Instant through = Collections.min(List.of(end, from.plusSeconds((AGE_STEPS - 1) * step)));
        ages.putAll(queries.ask(query, from, through, now).values());
      }
    } catch (PollException e) {
      LOG.debug("The age of samples is unknown: resource={}", settings.id().getResource(), e);
    }
    return ages;
  }

  private static @Nullable Double rounded(@Nullable Double value) {
    return value == null ? null : Math.max(0, Math.round(value * 1000)) / 1000.0;
  }

  private static @Nullable Integer count(Range range, Instant time) {
    Double value = range.values().get(time);
    return value == null || value < 0 || value > Integer.MAX_VALUE ? null : (int) Math.round(value);
  }
}
