package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.schemas.fleets.Activity;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What AWS can tell about one fleet, whichever service scales it. */
sealed interface FleetApi permits ScalableTargetApi, AutoScalingGroupApi {
  /** Each is null while the service gives none. */
  record Counts(@Nullable Integer desired, @Nullable Integer current) {}

  /** Each is null if the fleet is not registered for scaling. */
  record Limits(@Nullable Integer min, @Nullable Integer max) {}

  /**
   * A scaling policy.
   *
   * @param exact whether its adjustments are counts to set, rather than changes
   * @param adjustments those of its steps; target tracking has none
   */
  record Policy(
      String name,
      boolean tracksTarget,
      boolean exact,
      List<Integer> adjustments,
      List<String> alarms) {}

  static FleetApi of(AwsResource resource, AwsClients aws) {
    return resource.kind() == AwsResource.Kind.AUTO_SCALING_GROUP
        ? new AutoScalingGroupApi(resource.name(), aws)
        : new ScalableTargetApi(resource, aws);
  }

  Counts counts();

  Limits limits();

  List<Policy> policies();

  /** Every activity since the given time, and perhaps some older ones. */
  List<Activity> activities(Instant since);
}
