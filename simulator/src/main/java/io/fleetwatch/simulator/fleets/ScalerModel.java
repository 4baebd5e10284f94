package io.fleetwatch.simulator.fleets;

/** A correct autoscaler, but for the fault that is planted. */
interface ScalerModel {
  /** Call it for each second in turn. */
  void act(int second);

  /** Whether the fault has kept it from a scale-out that it would have made. */
  boolean wasThwarted();
}
