package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Platform;
import java.util.List;

/**
 * What a seed says of a fleet. Load is in replicas' worth: 1 is the policy's target for a replica.
 *
 * @param threshold the load on a replica above which the policy adds capacity
 * @param headroom the load on a replica above which the SLO is breached
 * @param startSeconds how long a replica usually takes to serve
 * @param warmUpSeconds how long after that an EC2 instance is not yet counted
 * @param surge how many extra replicas a deploy may run
 * @param unavailable how many fewer a deploy may leave in service
 * @param watchesLatency whether Fleetwatch is given latency and an SLO
 * @param secondMetric whether a second policy, or a second metric of the HPA, can scale it out
 */
record FleetPlan(
    long seed,
    FleetSetup setup,
    Platform platform,
    int max,
    double threshold,
    double headroom,
    int startSeconds,
    int warmUpSeconds,
    int surge,
    int unavailable,
    boolean watchesLatency,
    boolean secondMetric,
    boolean scalesToZero) {
  static final double SLO_SECONDS = 2;

  static FleetPlan draw(long seed) {
    Dice dice = new Dice(seed, "plan");
    List<FleetSetup> setups = List.of(FleetSetup.values());
    FleetSetup setup = setups.get(Math.floorMod(seed, setups.size()));
    Platform platform =
        setup.isHpa()
            ? Platform.KUBERNETES
            : dice.oneOf(Platform.SAGEMAKER, Platform.ECS, Platform.EC2);
    int max = dice.oneOf(4, 8, 12, 20, 40);
    double threshold =
        switch (setup) {
          case HPA_THROUGH_API, HPA_THROUGH_PROMETHEUS -> 1 + dice.oneOf(0.1, 0.1, 0.1, 0.05);
          case TARGET_TRACKING -> 1;
          // Above 1, the first step adds nothing.
          case STEP_SCALING -> dice.oneOf(1.0, 1.0, 1.15);
        };
    boolean ec2 = platform == Platform.EC2;
    int batch = dice.oneOf(1, max / 4);
    int style = dice.between(0, 2);
    return new FleetPlan(
        seed,
        setup,
        platform,
        max,
        threshold,
        dice.between(1.6, 2.5),
        dice.between(45, ec2 ? 300 : 600),
        ec2 ? dice.oneOf(60, 300) : 0,
        style == 0 ? 0 : batch,
        style == 1 ? 0 : batch,
        dice.chance(0.7),
        setup != FleetSetup.HPA_THROUGH_PROMETHEUS && dice.chance(0.3),
        (setup.isHpa() || platform == Platform.SAGEMAKER) && dice.chance(0.3));
  }

  Dice dice(String part) {
    return new Dice(seed, part);
  }

  FleetId id() {
    return FleetId.newBuilder().setResource("simulated/" + seed).build();
  }

  int min() {
    return scalesToZero ? 0 : 1;
  }

  /** The part of the policy that every source reports alike. */
  FleetPolicy.Builder policy() {
    return FleetPolicy.newBuilder()
        .setName("policy")
        .setPlatform(platform)
        .setLoadMetric("load")
        .setLoadThreshold(threshold)
        .setMaxCapacity(max)
        .setSloSeconds(watchesLatency ? SLO_SECONDS : null);
  }
}
