package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Platform;

/** The ways in which a simulated fleet can fail its users. */
public enum PlantedFault {
  DEAD_AUTOSCALER,
  /** One sample of load in seven is missing as well. */
  DEAD_WITH_GAPS,
  /** Load falls under the threshold for up to a minute, every few minutes. */
  DEAD_WITH_DIPS,
  SUSPENDED_SCALING,
  /** The metric's series stops, or on Kubernetes the adapter that serves it to the HPA. */
  BROKEN_METRIC,
  /** A quota refuses the policy's request, or on Kubernetes the pods. */
  QUOTA_BLOCKED,
  FAILING_LAUNCHES,
  CAPACITY_NEVER_ARRIVES,
  ALL_REPLICAS_DOWN,
  STUCK_AT_ZERO,
  AT_MAXIMUM_OVER_SLO;

  boolean canStrike(FleetPlan plan) {
    return switch (this) {
      // On EC2 a quota shows as failing launches.
      case QUOTA_BLOCKED -> plan.platform() != Platform.EC2;
      // Elsewhere a replica that fails to start shows as capacity that never arrives.
      case FAILING_LAUNCHES ->
          plan.platform() == Platform.EC2 || plan.platform() == Platform.SAGEMAKER;
      // Without the HPA's word or a latency, a series that stops looks like a fleet that is idle.
      case BROKEN_METRIC -> plan.setup() == FleetSetup.HPA_THROUGH_API || plan.watchesLatency();
      case STUCK_AT_ZERO -> plan.scalesToZero();
      case AT_MAXIMUM_OVER_SLO -> plan.watchesLatency();
      default -> true;
    };
  }

  /** Whether the autoscaler does nothing, and gives no reason. */
  boolean kills() {
    return this == DEAD_AUTOSCALER || this == DEAD_WITH_GAPS || this == DEAD_WITH_DIPS;
  }

  /** Whether the autoscaler's decisions are not acted on. */
  boolean silences() {
    return kills() || this == SUSPENDED_SCALING || this == STUCK_AT_ZERO;
  }
}
