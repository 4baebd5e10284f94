package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of a fleet's signals in CloudWatch.
 *
 * @param rule the further rule that it belongs to, if any
 */
record MetricSeries(Signal signal, @Nullable String rule, MetricQuery query) {
  private static final Duration LONGEST_FILLING = Duration.ofMinutes(2);

  static MetricSeries of(Signal signal, MetricQuery query) {
    return new MetricSeries(signal, null, query);
  }

  static Optional<MetricSeries> latency(AwsFleetSettings settings) {
    CloudWatchMetric metric = settings.latency();
    if (metric == null && settings.resource().hasModelLatency()) {
      metric =
          CloudWatchMetric.modelLatency(settings.resource(), AwsFleetSettings.LATENCY_STATISTIC);
    }
    return Optional.ofNullable(metric).map(m -> of(Signal.LATENCY, MetricQuery.of(m)));
  }

  static Optional<MetricSeries> demand(AwsFleetSettings settings) {
    return Optional.ofNullable(settings.demand()).map(m -> of(Signal.DEMAND, MetricQuery.of(m)));
  }

  /** The loads, demand if it is configured, and latency if the fleet itself is held to it. */
  static List<MetricSeries> all(Scaling scaling) {
    AwsFleetSettings settings = scaling.settings();
    List<MetricSeries> all = new ArrayList<>(scaling.loads());
    demand(settings).ifPresent(all::add);
    latency(settings).filter(series -> settings.wantsLatency()).ifPresent(all::add);
    return all;
  }

  /** How long after its end a bucket may hold only a part of its sum. */
  Duration filling() {
    Duration two = Duration.ofSeconds(2L * query.periodSeconds());
    return query.sums() ? Collections.min(List.of(two, LONGEST_FILLING)) : Duration.ZERO;
  }

  /**
   * Whether a bucket can be judged. One that is still filling would pass for a fall in load, unless
   * it is over its threshold already and can only grow.
   */
  boolean isTelling(MetricPoint point, FleetPolicy policy, Instant now) {
    Instant full = point.getTime().plusSeconds(point.getPeriodSeconds()).plus(filling());
    if (!full.isAfter(now)) {
      return true;
    }
    Double threshold =
        signal == Signal.LOAD
            ? policy.getLoadThreshold()
            : policy.getFurtherRules().stream()
                .filter(further -> further.getName().equals(rule))
                .map(ScaleOutRule::getThreshold)
                .findFirst()
                .orElse(null);
    return !query.isMath()
        && query.scale() > 0
        && threshold != null
        && point.getValue() > threshold;
  }
}
