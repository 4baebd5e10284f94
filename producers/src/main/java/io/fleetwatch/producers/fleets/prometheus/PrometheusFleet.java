package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Polls one fleet through Prometheus. Queries are evaluated at multiples of the poll interval, so
 * two pollers publish the same facts, and counts can be backfilled like any signal.
 */
final class PrometheusFleet implements AutoCloseable {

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
    this.signals = new PrometheusSignals(id, settings.withLoad(), settings.options(), context);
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
    List<CapacityReport> reports = new CountQueries(settings, queries).read(start, end, now);
    List<CapacityPoll> last = reports.get(reports.size() - 1).getPolls();
    if (last.isEmpty() && end.equals(queries.lastStep(now, now))) {
      throw new PollException("The query " + settings.desired() + " gives no count");
    }
    scaledToZero = !last.isEmpty() && Objects.equals(last.get(last.size() - 1).getCurrent(), 0);
    for (CapacityReport report : reports) {
      context.outbox().publish(Topics.CAPACITY, report);
      published.remember(report, context.now());
    }
  }
}
