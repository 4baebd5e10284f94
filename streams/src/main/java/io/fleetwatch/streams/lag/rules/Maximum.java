package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The maximum that an episode is judged by.
 *
 * @param raised when a higher one was first seen with the fleet at this one, or else forever
 */
record Maximum(@Nullable Integer count, Instant raised) {
  static Maximum fixed(Policy policy) {
    return new Maximum(policy.maxCapacity(), Instants.FOREVER);
  }

  /**
   * Follows the maximum from the onset, and stops at one that is raised once it has been reached.
   */
  static Maximum before(
      Timeline timeline, DesiredCounts counts, Policy policy, Instant onset, Instant to) {
    Integer count = policy.maxCapacity();
    if (count == null) {
      return fixed(policy);
    }
    for (Fact fact : timeline.facts().between(FactKind.POLICY, onset.plusMillis(1), to)) {
      int next =
          requireNonNullElse(
              new Policy(FactKind.POLICY.of(fact), policy.run()).maxCapacity(), count);
      Reaction soFar = next > count ? Reaction.to(counts, onset, fact.getTime()) : null;
      if (soFar != null && soFar.baseline() >= count) {
        return new Maximum(count, fact.getTime());
      }
      count = next;
    }
    return new Maximum(count, Instants.FOREVER);
  }

  boolean holds(int baseline) {
    return count != null && baseline >= count;
  }
}
