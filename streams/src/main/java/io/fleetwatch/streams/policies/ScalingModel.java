package io.fleetwatch.streams.policies;

import java.time.Duration;
import java.util.List;

/** A scaling policy, as far as a replay can play it. */
public sealed interface ScalingModel permits ModelledHpa, ModelledKeda, ModelledAws {
  /** The most replicas that any model asks for. */
  int MOST_REPLICAS = 1_000_000;

  int min();

  int max();

  /** The load on each replica above which it scales out. Not a number if it never does. */
  double threshold();

  /** How far from the model's a real decision may be timed, for reasons that no recording holds. */
  Duration timingSlack();

  /** The autoscaler's loops, new for one replay. */
  List<ControlLoop> loops(ModelledFleet fleet);
}
