package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.producers.fleets.RunWindows;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One fleet's signals in CloudWatch. When a new policy brings a new load signal, each signal keeps
 * to its own time, so that no value is ever held to the other's threshold.
 */
final class AwsSignals {
  private record Span(MetricSeries series, Instant from, Instant until) {}

  /**
   * The requests of one read, and the mark that they justify if all are answered.
   *
   * @param runs from start to end, the runs whose latency is then up to date
   */
  record Read(
      AwsSignals signals,
      List<MetricReader.Request> requests,
      FleetPolicy policy,
      Instant mark,
      Map<Instant, Instant> runs) {}

  private final AwsFleetSettings settings;
  private final PollContext context;
  private final Published published;
  private final RunWindows runs;
  private final PolledFeed feed;
  private final @Nullable MetricSeries latency;
  private final List<Span> spans = new ArrayList<>();
  private List<MetricSeries> loads = List.of();
  private @Nullable FleetPolicy policy;
  private volatile Map<Instant, Instant> runsRead = Map.of();

  AwsSignals(FleetId fleet, AwsFleetSettings settings, PollContext context) {
    this.settings = settings;
    this.context = context;
    this.published = context.published(fleet);
    this.runs = context.runs(fleet);
    this.feed =
        context.alignedFeed(PolledFeed.Kind.METRICS, fleet, settings.options().metricInterval());
    this.latency = MetricSeries.latency(settings).orElse(null);
    MetricSeries.demand(settings)
        .ifPresent(demand -> spans.add(new Span(demand, Instant.EPOCH, Instant.MAX)));
  }

  PolledFeed feed() {
    return feed;
  }

  /** Takes note of the policy that is published as in force from now on, and of its signals. */
  synchronized void follow(FleetPolicy inForce, List<MetricSeries> next, Instant now) {
    Instant from = policy == null ? published.loadSince(inForce.getLoadMetric(), now) : now;
    spans.replaceAll(
        s ->
            loads.contains(s.series()) && !next.contains(s.series()) && s.until().isAfter(now)
                ? new Span(s.series(), s.from(), now)
                : s);
    next.stream()
        .filter(series -> !loads.contains(series))
        .forEach(series -> spans.add(new Span(series, from, Instant.MAX)));
    loads = next;
    policy = inForce;
  }

  /** Whether there is anything to read. */
  synchronized boolean any(Instant now) {
    return !spans.isEmpty()
        || (latency != null
            && (settings.wantsLatency() || !runs.withSloBetween(markAt(now), now).isEmpty()));
  }

  /** What to ask CloudWatch, if a read is due. It must then be passed to {@link #publish}. */
  synchronized Optional<Read> due(Instant now) {
    if (policy == null || !feed.claim()) {
      return Optional.empty();
    }
    Instant mark = markAt(now);
    Instant from = published.metrics().resumeAt(mark, now);
    spans.removeIf(span -> !span.until().isAfter(from));
    List<MetricReader.Request> requests = new ArrayList<>();
    for (Span span : spans) {
      Instant start = span.from().isAfter(from) ? span.from() : from;
      requests.add(new MetricReader.Request(span.series(), start, span.until()));
    }
    Map<Instant, Instant> sloRuns =
        settings.wantsLatency()
            ? Map.of()
            : runs.withSloBetween(now.minus(FleetPollers.BACKFILL), now);
    Instant latencyFrom = Published.withinBackfill(earliestUnread(sloRuns, from), now);
    if (latency != null && (settings.wantsLatency() || anyEndsAfter(sloRuns, latencyFrom))) {
      requests.add(new MetricReader.Request(latency, latencyFrom, Instant.MAX));
    }
    return Optional.of(new Read(this, requests, policy, mark, sloRuns));
  }

  /** Publishes whatever was answered, and the mark only if everything was. Never throws. */
  void publish(Read read, Instant now) {
    feed.run(
        () -> {
          if (read.requests().isEmpty()) {
            return;
          }
          List<MetricPoint> points =
              read.requests().stream()
                  .flatMap(request -> request.points(read.policy(), now).stream())
                  .toList();
          Optional<RuntimeException> failure =
              read.requests().stream()
                  .flatMap(r -> Optional.ofNullable(r.failure()).stream())
                  .findFirst();
          published
              .metrics()
              .publish(points, failure.isEmpty() ? read.mark() : null, now, context.outbox());
          if (failure.isPresent()) {
            throw failure.get();
          }
          runsRead = read.runs();
        });
  }

  private static boolean anyEndsAfter(Map<Instant, Instant> runs, Instant time) {
    return runs.values().stream().anyMatch(time::isBefore);
  }

  /** A run that is declared or lengthened afterwards covers time whose latency was passed over. */
  private Instant earliestUnread(Map<Instant, Instant> sloRuns, Instant resumeAt) {
    return sloRuns.entrySet().stream()
        .filter(run -> run.getValue().isAfter(runsRead.getOrDefault(run.getKey(), Instant.MIN)))
        .map(Map.Entry::getKey)
        .filter(start -> start.isBefore(resumeAt))
        .min(Comparator.naturalOrder())
        .orElse(resumeAt);
  }

  /** Lateness counts from a bucket's end, and a mark goes by its start. */
  private Instant markAt(Instant now) {
    Duration lateness = settings.options().metricLateness();
    Duration longest =
        Stream.concat(spans.stream().map(Span::series), Stream.ofNullable(latency))
            .map(
                series ->
                    Collections.max(List.of(lateness, series.filling()))
                        .plusSeconds(series.query().periodSeconds()))
            .max(Comparator.naturalOrder())
            .orElse(lateness);
    return now.minus(longest);
  }
}
