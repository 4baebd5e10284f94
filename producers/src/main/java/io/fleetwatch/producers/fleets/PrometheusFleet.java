package io.fleetwatch.producers.fleets;

import io.fleetwatch.producers.fleets.PrometheusApi.Range;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls one fleet through Prometheus. Queries are evaluated at multiples of the poll interval, so
 * two pollers publish the same facts, and counts can be backfilled like any signal.
 */
final class PrometheusFleet implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PrometheusFleet.class);

  /** A sample bears the time its scrape began, and a published count is never revised. */
  static final Duration SCRAPE_TIMEOUT = Duration.ofSeconds(10);

  /** Prometheus refuses a range of over 11,000 steps. A longer gap takes several polls. */
  private static final int MOST_STEPS = 10_000;

  private static final int POLLS_PER_REPORT = 2000;

  private final FleetSettings.Prometheus settings;
  private final FleetId id;
  private final PollContext context;
  private final PrometheusApi api;
  private final Published published;
  private final Buckets steps;
  private final Feed capacityFeed;
  private final Feed metricFeed;

  /** By query, so that steps which are read again are logged once. */
  private final Map<String, Instant> lastDisputes = new ConcurrentHashMap<>();

  private volatile boolean scaledToZero;

  PrometheusFleet(FleetSettings.Prometheus settings, PollContext context) {
    this.settings = settings;
    this.id = settings.id();
    this.context = context;
    this.api = new PrometheusApi(settings.server());
    this.published = context.published(id);
    this.steps = new Buckets(settings.options().pollInterval());
    this.capacityFeed = context.feed(Feed.Kind.CAPACITY, id, settings.options().pollInterval());
    this.metricFeed = context.feed(Feed.Kind.METRICS, id, settings.options().metricInterval());
  }

  FleetId id() {
    return id;
  }

  Optional<Runnable> due(Feed.Kind kind) {
    return switch (kind) {
      case CAPACITY -> capacityFeed.ifDue(this::pollCounts);
      case METRICS -> metricFeed.ifDue(this::readSignals);
      default -> Optional.empty();
    };
  }

  @Override
  public void close() {
    capacityFeed.close();
    metricFeed.close();
  }

  private void pollCounts() {
    Instant now = context.now();
    Instant complete = published.pollsComplete();
    Instant start =
        steps.ceiling(complete == null ? markAt(now) : Published.withinBackfill(complete, now));
    Instant end = lastStep(start, now);
    if (end.isBefore(start)) {
      return;
    }
    Range desired = ask(settings.desired(), start, end, now);
    Range ready = ask(settings.ready(), start, end, now);
    Range max = ask(settings.max(), start, end, now);
    // A poll that lacked the desired count or the maximum would pass for a failure to decide.
    List<Instant> times =
        desired.values().keySet().stream()
            .filter(time -> count(desired, time) != null && !max.disputed().contains(time))
            .toList();
    if (times.isEmpty() && end.equals(lastStep(now, now))) {
      throw new PollException("The query " + settings.desired() + " gives no count");
    }
    scaledToZero = Objects.equals(count(ready, end), 0);
    // A report has one policy, so a new maximum starts a new report.
    List<CapacityPoll> polls = new ArrayList<>();
    Integer limit = null;
    for (Instant time : times) {
      Integer inForce = count(max, time);
      if (!polls.isEmpty() && !Objects.equals(inForce, limit)) {
        publish(polls, limit, time);
        polls.clear();
      }
      limit = inForce;
      polls.add(
          CapacityPoll.newBuilder()
              .setTime(time)
              .setDesired(count(desired, time))
              .setCurrent(count(ready, time))
              .build());
    }
    publish(polls, limit, end.plusMillis(1));
  }

  private void publish(List<CapacityPoll> polls, @Nullable Integer max, Instant mark) {
    context
        .outbox()
        .publish(
            Topics.CAPACITY,
            polls,
            POLLS_PER_REPORT,
            (some, last) ->
                CapacityReport.newBuilder()
                    .setFleet(id)
                    .setPolls(some)
                    .setPolicy(
                        settings
                            .options()
                            .configuredPolicy()
                            .setLoadMetric(settings.load())
                            .setMaxCapacity(max)
                            .build())
                    .setPollIntervalSeconds(steps.seconds())
                    .setReportsMetrics(settings.load() != null || settings.latency() != null)
                    .setCompleteThrough(
                        last ? mark : some.get(some.size() - 1).getTime().plusMillis(1))
                    .build(),
            report -> published.remember(report, context.now()));
  }

  private void readSignals() {
    if (settings.load() == null && settings.latency() == null) {
      return;
    }
    Instant now = context.now();
    Instant mark = markAt(now);
    Instant start =
        steps.ceiling(published.metrics().resumeAt(mark, now)).plusSeconds(steps.seconds());
    Instant end = lastStep(start, now);
    if (end.isBefore(start)) {
      return;
    }
    Range load = ask(settings.load(), start, end, now);
    List<MetricPoint> points = new ArrayList<>(points(Signal.LOAD, load));
    Instant since = loadSince(now);
    points.removeIf(point -> point.getTime().isBefore(since));
    points.addAll(points(Signal.LATENCY, ask(settings.latency(), start, end, now)));
    published.metrics().publish(points, end.isBefore(mark) ? end : mark, now, context.outbox());
    // The mark has gone out all the same: without it, load that was last seen high would stay high.
    if (settings.load() != null && !load.hasSeries() && !scaledToZero) {
      throw new PollException(
          "The query %s gives no series, so a rise in load would go unseen"
              .formatted(settings.load()));
    }
  }

  private Range ask(@Nullable String query, Instant start, Instant end, Instant now) {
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

  /** A value tells what happened up to its step, so its bucket is the one that ends there. */
  private List<MetricPoint> points(Signal signal, Range range) {
    return range.values().entrySet().stream()
        .map(v -> steps.point(signal, v.getKey().minusSeconds(steps.seconds()), v.getValue()))
        .toList();
  }

  /** A load query that changed over a restart must not revise what the old threshold judges. */
  private Instant loadSince(Instant now) {
    return published.loadSince(
        settings.load(), Objects.requireNonNullElse(published.pollsComplete(), now));
  }

  private Instant markAt(Instant now) {
    return now.minus(settings.options().metricLateness())
        .minus(SCRAPE_TIMEOUT)
        .minusSeconds(steps.seconds());
  }

  private Instant lastStep(Instant start, Instant now) {
    Instant latest = steps.floor(now.minus(SCRAPE_TIMEOUT));
    Instant furthest = start.plusSeconds((long) MOST_STEPS * steps.seconds());
    return latest.isBefore(furthest) ? latest : furthest;
  }

  private static @Nullable Integer count(Range range, Instant time) {
    Double value = range.values().get(time);
    return value == null || value < 0 || value > Integer.MAX_VALUE ? null : (int) Math.round(value);
  }
}
