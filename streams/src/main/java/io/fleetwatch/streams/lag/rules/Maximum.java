package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.state.Fact;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The maximum that an episode is judged by.
 *
 * @param left when the fleet stopped being at it, through a higher one or a scale-in, or else
 *     forever
 */
record Maximum(@Nullable Integer count, Instant left) {
  static Maximum fixed(Policy policy) {
    return new Maximum(policy.maxCapacity(), Instants.FOREVER);
  }

  /** Follows the maximum from the onset, until the fleet has reached it and left it again. */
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
    return new Maximum(count, scaledInFrom(count, counts, onset, to));
  }

  boolean holds(int baseline) {
    return count != null && baseline >= count;
  }

  private static Instant scaledInFrom(int count, DesiredCounts counts, Instant onset, Instant to) {
    boolean isAtMaximum = requireNonNullElse(counts.standingAt(onset), 0) >= count;
    for (DesiredCounts.Step step : counts.steps(onset.plusMillis(1), to)) {
      if (step.takesEffect()) {
        if (isAtMaximum && step.standing() < count) {
          return step.time();
        }
        isAtMaximum = step.standing() >= count;
      }
    }
    return Instants.FOREVER;
  }
}
