package io.fleetwatch.schemas.merge;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import org.apache.avro.Schema;

/**
 * Merges two polls of one instant field by field. A poll does not say when it was reported, so of
 * two values the greater stands, and a value stands over none.
 */
public final class PollMerge {
  private PollMerge() {}

  public static CapacityPoll of(CapacityPoll a, CapacityPoll b) {
    CapacityPoll merged = new CapacityPoll();
    for (Schema.Field field : merged.getSchema().getFields()) {
      merged.put(field.pos(), (RunMerge.isGreater(a, b, field) ? a : b).get(field.pos()));
    }
    return merged;
  }

  /** The policy that stands, of two that were reported with polls of one instant. */
  public static FleetPolicy of(FleetPolicy a, FleetPolicy b) {
    return a.compareTo(b) >= 0 ? a : b;
  }
}
