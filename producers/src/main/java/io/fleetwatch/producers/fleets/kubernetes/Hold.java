package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.util.Optional;

/** What keeps an autoscaler from adding capacity, in its own words. */
record Hold(AutoscalerReason reason, String words) {
  static Optional<Hold> of(AutoscalerReason reason, ApiObject.Condition condition) {
    return Optional.of(new Hold(reason, condition.words()));
  }
}
