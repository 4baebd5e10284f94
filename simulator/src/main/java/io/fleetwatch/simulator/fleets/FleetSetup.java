package io.fleetwatch.simulator.fleets;

/** What scales a simulated fleet, and how Fleetwatch sees it. */
public enum FleetSetup {
  HPA_THROUGH_API,
  HPA_THROUGH_PROMETHEUS,
  TARGET_TRACKING,
  STEP_SCALING;

  boolean isHpa() {
    return this == HPA_THROUGH_API || this == HPA_THROUGH_PROMETHEUS;
  }
}
