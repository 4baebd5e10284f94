package io.fleetwatch.simulator.fleets;

import java.time.Instant;

/** A fleet in a simulated AWS account. */
public interface AccountFleet {
  /** Its id, such as {@code service/gpu/vllm}. */
  String resource();

  FleetSnapshot at(Instant now);

  /** What CloudWatch has by now for the bucket that starts at a time, or NaN for nothing. */
  double metric(String name, Instant bucket, Instant now);

  /** The name of the endpoint, component, service or group, which is its metrics' dimension too. */
  default String name() {
    return resource().split("/", -1)[resource().startsWith("service/") ? 2 : 1];
  }

  default boolean isGroup() {
    return resource().startsWith("autoScalingGroupName/");
  }
}
