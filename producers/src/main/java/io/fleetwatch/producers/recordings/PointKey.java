package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What makes two of a fleet's metric points values of the same bucket. */
public record PointKey(Instant time, Signal signal, @Nullable String rule) {
  public static PointKey of(MetricPoint point) {
    Signal signal = point.getSignal();
    return new PointKey(
        point.getTime(), signal, signal == Signal.FURTHER_LOAD ? point.getRule() : null);
  }
}
