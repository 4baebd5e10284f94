package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A row of the capacity table: the counts, and the policy in force from then on if it says. */
public record Poll(CapacityPoll counts, @Nullable FleetPolicy policy) {
  public Instant time() {
    return counts.getTime();
  }
}
