package io.fleetwatch.streams.elasticity;

import java.util.List;
import java.util.Optional;

/**
 * SPEC's elasticity measures, over the time for which both the supply and the need are known.
 *
 * @param shortSeconds with fewer replicas than needed
 * @param excessSeconds with more than needed
 * @param meanShortfall the missing replicas relative to the need, averaged over the measured time
 * @param meanExcess the same for those beyond the need; a need of none counts as one
 * @param idleInstanceHours of the replicas beyond the need
 * @param idleAtMinimumHours the part of those that the policy's minimum keeps
 * @param estimated whether the desired count ever stood in for the count in service
 */
public record Elasticity(
    double measuredSeconds,
    double shortSeconds,
    double excessSeconds,
    double meanShortfall,
    double meanExcess,
    double instanceHours,
    double idleInstanceHours,
    double idleAtMinimumHours,
    boolean estimated) {

  private static final double HOUR_SECONDS = 3600;

  /** Empty if no step has both counts. */
  public static Optional<Elasticity> of(List<CapacityStep> steps) {
    double measured = 0;
    double tooFew = 0;
    double tooMany = 0;
    double shortfall = 0;
    double excess = 0;
    double used = 0;
    double idle = 0;
    double kept = 0;
    boolean estimated = false;
    for (CapacityStep step : steps) {
      Integer supplied = step.supplied();
      Integer needed = step.needed();
      if (supplied == null || needed == null) {
        continue;
      }
      double seconds = step.seconds();
      measured += seconds;
      used += seconds * supplied;
      estimated |= step.current() == null;
      if (supplied < needed) {
        tooFew += seconds;
        shortfall += seconds * (needed - supplied) / needed;
      } else if (supplied > needed) {
        tooMany += seconds;
        excess += seconds * (supplied - needed) / Math.max(1, needed);
        idle += seconds * (supplied - needed);
        kept += seconds * Math.max(0, Math.min(supplied, step.minimum()) - needed);
      }
    }
    return measured == 0
        ? Optional.empty()
        : Optional.of(
            new Elasticity(
                measured,
                tooFew,
                tooMany,
                shortfall / measured,
                excess / measured,
                used / HOUR_SECONDS,
                idle / HOUR_SECONDS,
                kept / HOUR_SECONDS,
                estimated));
  }

  public double shortShare() {
    return shortSeconds / measuredSeconds;
  }

  public double excessShare() {
    return excessSeconds / measuredSeconds;
  }
}
