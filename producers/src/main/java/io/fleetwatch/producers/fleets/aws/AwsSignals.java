package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.producers.fleets.PollContext;
import io.fleetwatch.producers.fleets.PolledFeed;
import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.producers.fleets.RunWindows;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One fleet's load and latency in CloudWatch. When a new policy brings a new load signal, each
 * signal keeps to its own time, so that no value is ever held to the other's threshold.
 */
final class AwsSignals {
  private record Span(MetricQuery query, Instant from, Instant until) {}

  /**
   * The requests of one read, and the mark that they justify if all are answered.
   *
   * @param runs from start to end, the runs whose latency is then up to date
   */
  record Read(
      AwsSignals signals,
      List<MetricReader.Request> requests,
      Instant mark,
      Map<Instant, Instant> runs) {}

  private final AwsFleetSettings settings;
  private final PollContext context;
  private final Published published;
  private final RunWindows runs;
  private final PolledFeed feed;
  private final @Nullable MetricQuery latency;
  private final List<Span> loads = new ArrayList<>();
  private @Nullable MetricQuery load;
  private boolean following;
  private volatile Map<Instant, Instant> runsRead = Map.of();

  AwsSignals(FleetId fleet, AwsFleetSettings settings, PollContext context) {
    this.settings = settings;
    this.context = context;
    this.published = context.published(fleet);
    this.runs = context.runs(fleet);
    this.feed = context.feed(PolledFeed.Kind.METRICS, fleet, settings.options().metricInterval());
    this.latency = latencyOf(settings).orElse(null);
  }

  static Optional<MetricQuery> latencyOf(AwsFleetSettings settings) {
    CloudWatchMetric metric = settings.latency();
    if (metric == null && settings.resource().hasModelLatency()) {
      metric =
          CloudWatchMetric.modelLatency(settings.resource(), AwsFleetSettings.LATENCY_STATISTIC);
    }
    return Optional.ofNullable(metric).map(MetricQuery::of);
  }

  PolledFeed feed() {
    return feed;
  }

  /** Takes note of the load signal of the policy that is published as in force from now on. */
  synchronized void follow(@Nullable MetricQuery next, Instant now) {
    if (following && Objects.equals(next, load)) {
      return;
    }
    loads.replaceAll(s -> s.until().isAfter(now) ? new Span(s.query(), s.from(), now) : s);
    if (next != null) {
      Instant from = following ? now : published.loadSince(next.name(), now);
      loads.add(new Span(next, from, Instant.MAX));
    }
    load = next;
    following = true;
  }

  /** Whether there is anything to read. */
  synchronized boolean any(Instant now) {
    return !loads.isEmpty() || (latency != null && wantsLatency(markAt(now), now));
  }

  /** What to ask CloudWatch, if a read is due. It must then be passed to {@link #publish}. */
  synchronized Optional<Read> due(Instant now) {
    if (!following || !feed.claim()) {
      return Optional.empty();
    }
    Instant mark = markAt(now);
    Instant from = published.metrics().resumeAt(mark, now);
    loads.removeIf(span -> !span.until().isAfter(from));
    List<MetricReader.Request> requests = new ArrayList<>();
    for (Span span : loads) {
      Instant start = span.from().isAfter(from) ? span.from() : from;
      requests.add(new MetricReader.Request(Signal.LOAD, span.query(), start, span.until()));
    }
    Map<Instant, Instant> sloRuns =
        alwaysWantsLatency()
            ? Map.of()
            : runs.withSloBetween(now.minus(FleetPollers.BACKFILL), now);
    Instant latencyFrom = Published.withinBackfill(earliestUnread(sloRuns, from), now);
    if (latency != null && (alwaysWantsLatency() || anyEndsAfter(sloRuns, latencyFrom))) {
      requests.add(new MetricReader.Request(Signal.LATENCY, latency, latencyFrom, Instant.MAX));
    }
    return Optional.of(new Read(this, requests, mark, sloRuns));
  }

  /** Publishes whatever was answered, and the mark only if everything was. Never throws. */
  void publish(Read read, Instant now) {
    feed.run(
        () -> {
          if (read.requests().isEmpty()) {
            return;
          }
          List<MetricPoint> points =
              read.requests().stream().flatMap(request -> request.points().stream()).toList();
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
    int widest = loads.stream().mapToInt(span -> span.query().periodSeconds()).max().orElse(0);
    if (latency != null) {
      widest = Math.max(widest, latency.periodSeconds());
    }
    return now.minus(settings.options().metricLateness()).minusSeconds(widest);
  }

  /** Each metric read is billed, so latency is read only when something is held to it. */
  private boolean wantsLatency(Instant from, Instant now) {
    return alwaysWantsLatency() || !runs.withSloBetween(from, now).isEmpty();
  }

  private boolean alwaysWantsLatency() {
    return settings.options().slo() != null || settings.latency() != null;
  }
}
