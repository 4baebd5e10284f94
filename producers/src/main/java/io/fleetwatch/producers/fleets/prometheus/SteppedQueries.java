package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.prometheus.PrometheusApi.Range;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Evaluates one fleet's queries at multiples of its poll interval, so that two pollers publish the
 * same facts.
 */
final class SteppedQueries {
  private static final Logger LOG = LoggerFactory.getLogger(SteppedQueries.class);

  /** A sample bears the time its scrape began, and a published count is never revised. */
  static final Duration SCRAPE_TIMEOUT = Duration.ofSeconds(10);

  /** Prometheus refuses a range of over 11,000 steps. A longer gap takes several polls. */
  private static final int MOST_STEPS = 10_000;

  private final FleetId id;
  private final PrometheusApi api;
  private final Buckets steps;
  private final Duration lateness;

  /** By query, so that steps which are read again are logged once. */
  private final Map<String, Instant> lastDisputes = new ConcurrentHashMap<>();

  SteppedQueries(FleetId id, PrometheusServer server, FleetOptions options) {
    this.id = id;
    this.api = new PrometheusApi(server);
    this.steps = new Buckets(options.pollInterval());
    this.lateness = options.metricLateness();
  }

  Buckets steps() {
    return steps;
  }

  Range ask(@Nullable String query, Instant start, Instant end, Instant now) {
    if (query == null) {
      return Range.NONE;
    }
    Range range = api.range(query, start, end, steps).agreedAt(lastStep(now, now));
    NavigableSet<Instant> disputed = range.disputed();
    if (!disputed.isEmpty() && !disputed.last().equals(lastDisputes.put(query, disputed.last()))) {
      LOG.warn(
          "Steps at which series disagree are left out: resource={} from={} through={} query={}",
          id.getResource(),
          disputed.first(),
          disputed.last(),
          query);
    }
    return range;
  }

  /** Buckets that start before this will not change. */
  Instant markAt(Instant now) {
    return now.minus(lateness).minus(SCRAPE_TIMEOUT).minusSeconds(steps.seconds());
  }

  /** Reads all steps from one time to the present, in as many queries as that takes. */
  <T> List<T> readAll(Instant from, Instant now, BiFunction<Instant, Instant, List<T>> read) {
    List<T> all = new ArrayList<>();
    Instant start = steps.ceiling(from);
    for (Instant end = lastStep(start, now); !end.isBefore(start); end = lastStep(start, now)) {
      all.addAll(read.apply(start, end));
      start = end.plusSeconds(steps.seconds());
    }
    return all;
  }

  /** The last step that one query from the start can reach. */
  Instant lastStep(Instant start, Instant now) {
    Instant latest = steps.floor(now.minus(SCRAPE_TIMEOUT));
    Instant furthest = start.plusSeconds((long) MOST_STEPS * steps.seconds());
    return latest.isBefore(furthest) ? latest : furthest;
  }
}
