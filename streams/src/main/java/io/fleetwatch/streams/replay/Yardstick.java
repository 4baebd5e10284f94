package io.fleetwatch.streams.replay;

import io.fleetwatch.streams.lag.rules.Need;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all policies are held to. By its own target, a policy would look better the less it did.
 *
 * @param threshold the most load that one replica should have
 */
public record Yardstick(Scene scene, double threshold, double limitSeconds) {
  private static final Duration DAY = Duration.ofDays(1);

  /** A few minutes with one burst in them would otherwise be every policy's worst day. */
  private static final Duration SHORTEST_DAY = Duration.ofHours(6);

  /** Null where the demand is unknown. */
  @Nullable Integer neededAt(long time) {
    double demand = scene.demand().at(time);
    return Double.isNaN(demand) ? null : Need.replicasFor(demand, threshold, false);
  }

  /** The end of each day, counted from the start. */
  List<Instant> dayEnds() {
    List<Instant> ends = new ArrayList<>();
    Instant last = scene.demand().end();
    for (Instant end = scene.from().plus(DAY);
        !end.plus(SHORTEST_DAY).isAfter(last);
        end = end.plus(DAY)) {
      ends.add(end);
    }
    ends.add(last);
    return ends;
  }
}
