package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.producers.fleets.prometheus.PrometheusApi.Range;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Polls one fleet through Prometheus. Queries are evaluated at multiples of the poll interval, so
 * two pollers publish the same facts, and counts can be backfilled like any signal.
 */
final class PrometheusFleet implements AutoCloseable {
  private static final int POLLS_PER_REPORT = 2000;

  private final PrometheusFleetSettings settings;
  private final FleetId id;
  private final PollContext context;
  private final SteppedQueries queries;
  private final Published published;
  private final Buckets steps;
  private final PolledFeed capacityFeed;
  private final PrometheusSignals signals;

  private volatile boolean scaledToZero;

  PrometheusFleet(PrometheusFleetSettings settings, PollContext context) {
    this.settings = settings;
    this.id = settings.id();
    this.context = context;
    this.queries = new SteppedQueries(id, settings.server(), settings.options());
    this.published = context.published(id);
    this.steps = queries.steps();
    this.capacityFeed =
        context.feed(PolledFeed.Kind.CAPACITY, id, settings.options().pollInterval());
    this.signals = new PrometheusSignals(id, settings.signals(), settings.options(), context);
  }

  FleetId id() {
    return id;
  }

  Optional<Runnable> due(PolledFeed.Kind kind) {
    return switch (kind) {
      case CAPACITY -> capacityFeed.ifDue(this::pollCounts);
      case METRICS -> signals.due(() -> scaledToZero);
      default -> Optional.empty();
    };
  }

  @Override
  public void close() {
    capacityFeed.close();
    signals.close();
  }

  private void pollCounts() {
    Instant now = context.now();
    Instant complete = published.pollsComplete();
    Instant start =
        steps.ceiling(
            complete == null ? queries.markAt(now) : Published.withinBackfill(complete, now));
    Instant end = queries.lastStep(start, now);
    if (end.isBefore(start)) {
      return;
    }
    Range desired = queries.ask(settings.desired(), start, end, now);
    Range ready = queries.ask(settings.ready(), start, end, now);
    Range max = queries.ask(settings.max(), start, end, now);
    // A poll that lacked the desired count or the maximum would pass for a failure to decide.
    List<Instant> times =
        desired.values().keySet().stream()
            .filter(time -> count(desired, time) != null && !max.disputed().contains(time))
            .toList();
    if (times.isEmpty() && end.equals(queries.lastStep(now, now))) {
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
                            .setLoadMetric(settings.signals().of(Signal.LOAD))
                            .setMaxCapacity(max)
                            .build())
                    .setPollIntervalSeconds(steps.seconds())
                    .setReportsMetrics(!settings.signals().queries().isEmpty())
                    .setCompleteThrough(
                        last ? mark : some.get(some.size() - 1).getTime().plusMillis(1))
                    .build(),
            report -> published.remember(report, context.now()));
  }

  private static @Nullable Integer count(Range range, Instant time) {
    Double value = range.values().get(time);
    return value == null || value < 0 || value > Integer.MAX_VALUE ? null : (int) Math.round(value);
  }
}
