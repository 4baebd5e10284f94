package io.fleetwatch.streams.elasticity;

import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A fleet's counts over {@code [from, to)}. Each is null where it is not known.
 *
 * @param needed the fewest replicas that keep load within every scale-out threshold
 * @param minimum the least count that the policy may ask for
 * @param judged whether the rules had all that they need to notice a late decision
 */
public record CapacityStep(
    Instant from,
    Instant to,
    @Nullable Integer desired,
    @Nullable Integer current,
    @Nullable Integer needed,
    int minimum,
    boolean judged) {

  public double seconds() {
    return Instants.seconds(from, to);
  }

  /** The count in service, or where the source has no record of it, the desired count. */
  public @Nullable Integer supplied() {
    return current != null ? current : desired;
  }

  /** This step and the next as one, or null if they differ. */
  @Nullable CapacityStep joinedTo(CapacityStep next) {
    CapacityStep joined =
        new CapacityStep(
            from, next.to, next.desired, next.current, next.needed, next.minimum, next.judged);
    return joined.equals(new CapacityStep(from, next.to, desired, current, needed, minimum, judged))
        ? joined
        : null;
  }
}
