package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.PollBatches;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.prometheus.PrometheusApi.Range;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the answers to a fleet's queries for counts into reports. */
record CountQueries(PrometheusFleetSettings settings, SteppedQueries queries) {
  private static final Logger LOG = LoggerFactory.getLogger(CountQueries.class);

  /** The polls at each step from start to end, both included, and at least the mark after them. */
  List<CapacityReport> read(Instant start, Instant end, Instant now) {
    Range desired = queries.ask(settings.desired(), start, end, now);
    Range ready = queries.ask(settings.ready(), start, end, now);
    Range max = queries.ask(settings.max(), start, end, now);
    Range updated = queries.ask(settings.updated(), start, end, now);
    Range age = ages(start, end, now);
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
                        .setUpdated(count(updated, time))
                        .setAgeSeconds(seconds(age, time))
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
  private Range ages(Instant start, Instant end, Instant now) {
    try {
      return queries.ask(
          SampleAge.query(settings.desired(), settings.ready()).orElse(null), start, end, now);
    } catch (PollException e) {
      LOG.debug("The age of samples is unknown: resource={}", settings.id().getResource(), e);
      return Range.NONE;
    }
  }

  private static @Nullable Double seconds(Range range, Instant time) {
    Double value = range.values().get(time);
    return value == null ? null : Math.max(0, Math.round(value * 1000)) / 1000.0;
  }

  private static @Nullable Integer count(Range range, Instant time) {
    Double value = range.values().get(time);
    return value == null || value < 0 || value > Integer.MAX_VALUE ? null : (int) Math.round(value);
  }
}
