package io.fleetwatch.producers.fleets.aws;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricDataRequest;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricDataResponse;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataResult;
import software.amazon.awssdk.services.cloudwatch.model.StatusCode;

/**
 * Reads many fleets' signals in few calls to GetMetricData.
 *
 * @param billed told how many metrics each answered call asked for
 */
record MetricReader(AwsClients aws, IntConsumer billed) {
  private static final String ACTION = "cloudwatch:GetMetricData";
  private static final int MOST_QUERIES = 500;

  /** Sub-minute data lasts three hours, and a call that starts before that gets none of it. */
  static final Duration FINE_RETENTION = Duration.ofMinutes(175);

  /** A signal wanted for the buckets that start in {@code [from, until)}, and then its answer. */
  static final class Request {
    private final MetricSeries series;
    private final MetricQuery query;
    private final Instant from;
    private final Instant until;
    private final Map<Instant, MetricPoint> points = new TreeMap<>();
    private @Nullable RuntimeException failure;

    Request(MetricSeries series, Instant from, Instant until) {
      this.series = series;
      this.query = series.query();
      this.from = from;
      this.until = until;
    }

    boolean isEmpty() {
      return points.isEmpty();
    }

    /** The points that can be judged by now. */
    List<MetricPoint> points(FleetPolicy policy, Instant now) {
      return points.values().stream()
          .filter(point -> series.isTelling(point, policy, now))
          .toList();
    }

    /** Why the points may not be all there are. */
    @Nullable RuntimeException failure() {
      return failure;
    }
  }

  /** Answers each request with the buckets that have ended by now. Never throws. */
  void read(List<Request> requests, Instant now) {
    // A call has one start time, which must be aligned to the period.
    Map<Integer, List<Request>> byPeriod = new HashMap<>();
    for (Request request : requests) {
      if (request.query.isMath()) {
        // An expression refers to its inputs by id, and METRICS() to everything in the call.
        readTogether(List.of(request), now);
      } else {
        byPeriod
            .computeIfAbsent(request.query.periodSeconds(), p -> new ArrayList<>())
            .add(request);
      }
    }
    for (List<Request> alike : byPeriod.values()) {
      for (int i = 0; i < alike.size(); i += MOST_QUERIES) {
        readTogether(alike.subList(i, Math.min(alike.size(), i + MOST_QUERIES)), now);
      }
    }
  }

  private void readTogether(List<Request> batch, Instant now) {
    try {
      call(batch, now);
    } catch (RuntimeException e) {
      if (batch.size() > 1 && e instanceof AwsCallException refusal && refusal.badRequest()) {
        // One bad query spoils a whole call, so narrow it down.
        readTogether(batch.subList(0, batch.size() / 2), now);
        readTogether(batch.subList(batch.size() / 2, batch.size()), now);
      } else {
        batch.forEach(request -> request.failure = e);
      }
    }
  }

  private void call(List<Request> batch, Instant now) {
    Buckets buckets = new Buckets(batch.get(0).query.periodSeconds());
    Instant from = batch.stream().map(r -> r.from).min(Comparator.naturalOrder()).orElseThrow();
    Instant oldest = buckets.seconds() < 60 ? now.minus(FINE_RETENTION) : Instant.EPOCH;
    Instant start = buckets.floor(from.isBefore(oldest) ? oldest : from);
    Instant end = buckets.floor(now);
    if (!start.isBefore(end)) {
      return;
    }
    Map<String, Request> byId = new LinkedHashMap<>();
    List<MetricDataQuery> queries = new ArrayList<>();
    for (Request request : batch) {
      MetricDataQuery result = request.query.result();
      if (request.query.isMath()) {
        byId.put(result.id(), request);
        queries.addAll(request.query.parts());
      } else {
        String id = "m" + byId.size();
        byId.put(id, request);
        queries.add(result.toBuilder().id(id).build());
      }
    }
    int metrics = Math.max(1, (int) queries.stream().filter(q -> q.metricStat() != null).count());
    GetMetricDataRequest.Builder call =
        GetMetricDataRequest.builder().metricDataQueries(queries).startTime(start).endTime(end);
    Map<String, StatusCode> statuses = new HashMap<>();
    String next = null;
    do {
      GetMetricDataRequest pageCall = call.nextToken(next).build();
      GetMetricDataResponse page = calling(ACTION, () -> aws.cloudWatch().getMetricData(pageCall));
      billed.accept(metrics);
      for (MetricDataResult result : page.metricDataResults()) {
        Request request = byId.get(result.id());
        if (request != null) {
          add(result, request, buckets, end);
          // Only PartialData is made good by a later page.
          statuses.merge(
              result.id(),
              result.statusCode() == null ? StatusCode.COMPLETE : result.statusCode(),
              (earlier, later) ->
                  earlier == StatusCode.PARTIAL_DATA || earlier == StatusCode.COMPLETE
                      ? later
                      : earlier);
        }
      }
      next = page.nextToken();
    } while (next != null && !next.isEmpty());
    byId.forEach((id, request) -> request.failure = failureOf(statuses.get(id), request));
  }

  private static void add(MetricDataResult result, Request request, Buckets buckets, Instant end) {
    for (int i = 0; i < Math.min(result.timestamps().size(), result.values().size()); i++) {
      Instant time = result.timestamps().get(i);
      double value = result.values().get(i) * request.query.scale();
      if (Double.isFinite(value)
          && !time.isBefore(request.from)
          && time.isBefore(request.until)
          && time.isBefore(end)) {
        MetricPoint point = buckets.point(request.series.signal(), time, value);
        point.setRule(request.series.rule());
        request.points.put(time, point);
      }
    }
  }

  private static @Nullable RuntimeException failureOf(
      @Nullable StatusCode status, Request request) {
    if (status == StatusCode.COMPLETE) {
      return null;
    }
    return new AwsCallException(
        ACTION,
        status == StatusCode.FORBIDDEN ? FailureReason.DENIED : FailureReason.OTHER,
        (status == null ? "no result" : status) + " for " + request.query.name(),
        null);
  }
}
