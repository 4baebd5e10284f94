package io.fleetwatch.streams.replay;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.streams.elasticity.CapacityStep;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A time in which fewer were desired than needed. A model's counts are exact and never late, so
 * this needs none of the live rules' allowances.
 *
 * @param outcome decided if the policy ended it by asking for more
 */
public record ModelledWait(Instant onset, double seconds, Outcome outcome) {
  /** After a decision that asks for too few, the next wait begins at once. */
  static List<ModelledWait> in(List<CapacityStep> steps, int max) {
    List<ModelledWait> waits = new ArrayList<>();
    Instant onset = null;
    int baseline = 0;
    for (CapacityStep step : steps) {
      int desired = requireNonNull(step.desired());
      Integer needed = step.needed();
      boolean pressing = needed != null && needed > desired;
      if (onset != null && (desired > baseline || !pressing)) {
        waits.add(ended(onset, step.from(), desired > baseline, baseline >= max));
        onset = null;
      }
      if (onset == null && pressing) {
        onset = step.from();
      }
      baseline = desired;
    }
    if (onset != null) {
      waits.add(ended(onset, steps.get(steps.size() - 1).to(), false, baseline >= max));
    }
    return waits;
  }

  private static ModelledWait ended(Instant onset, Instant end, boolean decided, boolean atMax) {
    Outcome undecided = atMax ? Outcome.AT_MAX : Outcome.NO_DECISION;
    return new ModelledWait(
        onset, Instants.seconds(onset, end), decided ? Outcome.DECIDED : undecided);
  }
}
