package io.fleetwatch.producers.fleets.prometheus;

import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.producers.fleets.prometheus.PrometheusApi.Range;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Polls one fleet's signals in Prometheus, wherever its counts come from. */
public final class PrometheusSignals implements AutoCloseable {
  private final SignalQueries signals;
  private final PollContext context;
  private final Published published;
  private final SteppedQueries queries;
  private final Buckets steps;
  private final PolledFeed feed;

  /** Its buckets are as wide as the poll interval in the options. */
  public PrometheusSignals(
      FleetId id, SignalQueries signals, FleetOptions options, PollContext context) {
    this.signals = signals;
    this.context = context;
    this.published = context.published(id);
    this.queries = new SteppedQueries(id, signals.server(), options);
    this.steps = queries.steps();
    this.feed = context.alignedFeed(PolledFeed.Kind.METRICS, id, options.metricInterval());
  }

  /**
   * A fleet's signals from one time to the present, as {@link FleetSource#history} gives them.
   *
   * @param caveats told of each query that gave no value
   */
  public static List<MetricReport> history(
      FleetId id,
      SignalQueries signals,
      FleetOptions options,
      Instant from,
      Instant to,
      Consumer<String> caveats) {
    SteppedQueries queries = new SteppedQueries(id, signals.server(), options);
    List<MetricPoint> all = new ArrayList<>();
    signals
        .queries()
        .forEach(
            (signal, query) -> {
              List<MetricPoint> points =
                  queries.readAll(
                      from.plusSeconds(queries.steps().seconds()),
                      to,
                      (start, end) ->
                          points(signal, queries.ask(query, start, end, to), queries.steps()));
              if (points.isEmpty()) {
                caveats.accept(
                    "The query %s gives no value in this time, so nothing is judged by it."
                        .formatted(query));
              }
              all.addAll(points);
            });
    return List.of(
        MetricReport.newBuilder()
            .setFleet(id)
            .setObservedAt(to)
            .setPoints(all)
            .setCompleteThrough(to)
            .build());
  }

  /**
   * The read, if it is due. It must then be run.
   *
   * @param scaledToZero whether nothing is in service, so that load may rightly have no series
   */
  public Optional<Runnable> due(BooleanSupplier scaledToZero) {
    return feed.ifDue(() -> read(scaledToZero));
  }

  @Override
  public void close() {
    feed.close();
  }

  private void read(BooleanSupplier scaledToZero) {
    if (signals.queries().isEmpty()) {
      return;
    }
    Instant now = context.now();
    Instant mark = queries.markAt(now);
    Instant start =
        steps.ceiling(published.metrics().resumeAt(mark, now)).plusSeconds(steps.seconds());
    Instant end = queries.lastStep(start, now);
    if (end.isBefore(start)) {
      return;
    }
    String loadQuery = signals.of(Signal.LOAD);
    Range load = queries.ask(loadQuery, start, end, now);
    List<MetricPoint> points = new ArrayList<>(points(Signal.LOAD, load, steps));
    Instant since = loadSince(now);
    points.removeIf(point -> point.getTime().isBefore(since));
    signals
        .queries()
        .forEach(
            (signal, query) -> {
              if (signal != Signal.LOAD) {
                points.addAll(points(signal, queries.ask(query, start, end, now), steps));
              }
            });
    published.metrics().publish(points, end.isBefore(mark) ? end : mark, now, context.outbox());
    // The mark has gone out all the same: without it, load that was last seen high would stay high.
    if (loadQuery != null && !load.hasSeries() && !scaledToZero.getAsBoolean()) {
      throw new PollException(
          "The query %s gives no series, so a rise in load would go unseen".formatted(loadQuery));
    }
  }

  /** A value tells what happened up to its step, so its bucket is the one that ends there. */
  private static List<MetricPoint> points(Signal signal, Range range, Buckets steps) {
    return range.values().entrySet().stream()
        .map(v -> steps.point(signal, v.getKey().minusSeconds(steps.seconds()), v.getValue()))
        .toList();
  }

  /** A load query that changed over a restart must not revise what the old threshold judges. */
  private Instant loadSince(Instant now) {
    return published.loadSince(
        signals.of(Signal.LOAD), Objects.requireNonNullElse(published.pollsComplete(), now));
  }
}
