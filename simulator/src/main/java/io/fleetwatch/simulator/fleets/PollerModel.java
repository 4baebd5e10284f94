package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Sends what a live source would, when it would. */
interface PollerModel {
  /** Call it for each second in turn, but for those in which the source can't be reached. */
  void poll(int second, Consumer<SpecificRecord> send);

  static MetricPoint point(
      Signal signal, @Nullable String rule, int from, int period, double value) {
    return new MetricPoint(signal, FleetDay.time(from), period, value, rule);
  }
}
