package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.fleets.Published;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns what an HPA's status says of its metrics into buckets.
 *
 * <p>An HPA writes a metric together with the decision that it caused. Load rose at some time since
 * the sync before, so a value's bucket is the sync period that ends with the second of the write. A
 * status that stays as it is has been found again by each later sync, and each gets its bucket.
 */
final class LoadBuckets {
  /** A sync's write may come this late, or be stamped by a clock that is this far behind. */
  private static final Duration LEEWAY = Duration.ofSeconds(2);

  private final Duration period;
  private List<String> metricNames = List.of();
  private Instant notBefore = Instant.MIN;
  private List<Object> lastStatus = List.of();
  private Instant lastStatusSeen = Instant.MIN;

  LoadBuckets(Duration syncPeriod) {
    this.period = syncPeriod;
  }

  /** No bucket that starts before this will follow a read at the time. */
  Instant markAt(Instant read) {
    return read.minus(period).minus(LEEWAY);
  }

  /** Leaves the time until now without buckets, since no sync has happened in it. */
  void skipTo(Instant now) {
    notBefore = now;
  }

  /** The bucket of a version of the HPA that was written since a read, if none has it yet. */
  List<MetricPoint> ofVersion(Hpa version, FleetObjects before) {
    FleetObjects then = new FleetObjects(before.fleet(), version, before.keda(), before.target());
    return version
        .object()
        .statusWritten()
        .filter(written -> namesOf(then.metrics()).equals(metricNames))
        .map(written -> after(then, written))
        .orElse(List.of());
  }

  /** The buckets that this read adds. */
  List<MetricPoint> after(FleetObjects read, Instant now) {
    List<HpaMetric> metrics = read.metrics();
    List<String> names = namesOf(metrics);
    if (!names.equals(metricNames)) {
      // An earlier bucket would have no counts to go by, or another metric's threshold.
      metricNames = names;
      notBefore = now;
    }
    Hpa hpa = read.hpa();
    ScaledObject keda = read.keda();
    if (hpa == null || !hpa.readsMetrics() || (keda != null && keda.fallsBack())) {
      return List.of();
    }
    Instant written = written(hpa, metrics, now);
    List<MetricPoint> points = new ArrayList<>();
    Instant first = written.plusSeconds(1).minus(period);
    Instant oldest = Published.withinBackfill(notBefore, now);
    long skipped = Math.max(0, Duration.between(first, oldest).dividedBy(period));
    for (Instant start = first.plus(period.multipliedBy(skipped));
        start.equals(first) || !start.isAfter(markAt(now));
        start = start.plus(period)) {
      if (!start.isBefore(oldest)) {
        addPoints(points, start, hpa, read);
        notBefore = start.plusMillis(1);
      }
    }
    return points;
  }

  private static List<String> namesOf(List<HpaMetric> metrics) {
    return metrics.stream().map(HpaMetric::name).toList();
  }

  /** Without the API server's record of the write, it is when the values were first seen. */
  private Instant written(Hpa hpa, List<HpaMetric> metrics, Instant now) {
    List<Object> status = List.of(metrics, hpa.countBeforeSync(), hpa.countAfterSync());
    if (!status.equals(lastStatus)) {
      lastStatus = status;
      lastStatusSeen = now.truncatedTo(ChronoUnit.SECONDS);
    }
    Instant scaled = hpa.lastScaled();
    // The write may fall in the second after the decision, whose bucket must not start later.
    return scaled != null
            && hpa.countBeforeSync() != hpa.countAfterSync()
            && hpa.countAfterSync() > 0
        ? scaled
        : hpa.object().statusWritten().orElse(lastStatusSeen);
  }

  private void addPoints(List<MetricPoint> points, Instant start, Hpa hpa, FleetObjects read) {
    // Once the count has moved, the pods are no longer those that the value was read with.
    boolean samePods = hpa.countBeforeSync() == read.target().desired();
    List<HpaMetric> metrics = read.metrics();
    for (int i = 0; i < metrics.size(); i++) {
      HpaMetric metric = metrics.get(i);
      BigDecimal value = metric.value();
      if (value != null) {
        points.add(
            MetricPoint.newBuilder()
                .setSignal(i == 0 ? Signal.LOAD : Signal.FURTHER_LOAD)
                .setRule(i == 0 ? null : metric.name())
                .setTime(start)
                .setPeriodSeconds((int) period.toSeconds())
                .setValue(samePods ? metric.load(value, read.target()) : value.doubleValue())
                .build());
      }
    }
  }
}
