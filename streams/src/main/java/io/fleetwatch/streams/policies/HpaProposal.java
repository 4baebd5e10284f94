package io.fleetwatch.streams.policies;

import io.fleetwatch.streams.policies.ModelledHpa.Sharing;

/** The count that one reading of an HPA's metric calls for, before any window or limit. */
final class HpaProposal {
  private HpaProposal() {}

  /** The controller reckons in thousandths, and its rounding decides at the edges. */
  static int of(ModelledHpa hpa, double demand, int desired, int ready) {
    double target = Math.rint(hpa.target() * 1000);
    double total = Math.rint(demand * 1000);
    if (hpa.sharing() == Sharing.ALL_PODS) {
      return isTolerated(hpa, total / (target * desired)) ? desired : whole(total / target);
    }
    double each = Math.rint(total / ready);
    double ratio = mean(hpa, each, 1) / target;
    if (hpa.sharing() == Sharing.READY_PODS || ready == desired) {
      return isTolerated(hpa, ratio) ? desired : whole(ratio * ready);
    }
    // A pod with no sample is idle on the way up. On the way down it is at the target, or all busy.
    double busy = hpa.sharing() == Sharing.UTILIZATION ? Math.max(100_000, target) : target;
    double filled = each * ready + (ratio < 1 ? busy * (desired - ready) : 0);
    double damped = ratio == 1 ? 1 : mean(hpa, filled, desired) / target;
    boolean turnsRound = ratio < 1 != damped < 1;
    return isTolerated(hpa, damped) || turnsRound ? desired : whole(damped * desired);
  }

  private static double mean(ModelledHpa hpa, double thousandths, int pods) {
    double unit = hpa.sharing() == Sharing.UTILIZATION ? 1000 : 1;
    return Math.floor(thousandths / pods / unit) * unit;
  }

  private static boolean isTolerated(ModelledHpa hpa, double ratio) {
    return ratio >= 1 - hpa.down().tolerance() && ratio <= 1 + hpa.up().tolerance();
  }

  private static int whole(double replicas) {
    return (int) Math.min(ScalingModel.MOST_REPLICAS, Math.ceil(replicas));
  }
}
