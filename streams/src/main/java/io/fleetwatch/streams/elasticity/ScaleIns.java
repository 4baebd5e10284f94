package io.fleetwatch.streams.elasticity;

import java.util.ArrayList;
import java.util.List;

/**
 * How long a policy kept replicas that it did not need.
 *
 * @param lagSeconds for each fall of the desired count that ended a surplus, how long the surplus
 *     had lasted without a break
 * @param longestSurplusSeconds whether or not a fall ended it, so that never scaling in shows too
 */
public record ScaleIns(List<Double> lagSeconds, double longestSurplusSeconds) {

  /** A surplus is a desired count above both the need and the policy's minimum. */
  public static ScaleIns of(List<CapacityStep> steps) {
    List<Double> lags = new ArrayList<>();
    double surplus = 0;
    double longest = 0;
    // A surplus that was there when the data began has lasted for an unknown time.
    boolean seenToBegin = false;
    Integer before = null;
    for (CapacityStep step : steps) {
      Integer desired = step.desired();
      Integer needed = step.needed();
      if (desired != null && before != null && desired < before) {
        if (surplus > 0 && seenToBegin) {
          lags.add(surplus);
        }
        surplus = 0;
        seenToBegin = true;
      }
      if (desired != null && needed != null && desired > Math.max(needed, step.minimum())) {
        surplus += step.seconds();
        longest = Math.max(longest, surplus);
      } else {
        surplus = 0;
        seenToBegin = desired != null && needed != null;
      }
      before = desired;
    }
    return new ScaleIns(List.copyOf(lags), longest);
  }
}
