package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What AWS can tell about one fleet, whichever service scales it. */
sealed interface FleetApi permits ScalableTargetApi, AutoScalingGroupApi {
  /** What keeps the policy from adding capacity, in words that name AWS's own setting or state. */
  record Hold(AutoscalerReason reason, String text) {}

  /**
   * A fleet's state at a time. Each part is null while the service gives none.
   *
   * @param shortfall why fewer are in service than desired
   * @param outgoing how many still run that a deploy is replacing
   */
  record Counts(
      Instant time,
      @Nullable Integer desired,
      @Nullable Integer current,
      @Nullable Hold hold,
      @Nullable String shortfall,
      @Nullable Integer outgoing) {
    Counts(
        Instant time,
        @Nullable Integer desired,
        @Nullable Integer current,
        @Nullable Hold hold,
        @Nullable String shortfall) {
      this(time, desired, current, hold, shortfall, null);
    }

    /** Told from the old replicas, so that new ones which start and die again are no progress. */
    @Nullable Integer updated() {
      return desired == null || outgoing == null ? null : Math.max(0, desired - outgoing);
    }
  }

  /** The counts are null if the fleet is not registered for scaling. */
  record Limits(@Nullable Integer min, @Nullable Integer max, @Nullable Hold hold) {
    static final Limits UNKNOWN = new Limits(null, null, null);
  }

  /** How a policy works out its request. */
  enum Method {
    TRACKS_TARGET,
    /** Its steps' adjustments are changes to the count. */
    ADJUSTS,
    /** Its steps' adjustments are counts to set. */
    SETS
  }

  /** A step, whose bounds are relative to the alarm's threshold and infinite where it has none. */
  record Step(double lower, double upper, int adjustment) {
    static Step of(@Nullable Double lower, @Nullable Double upper, int adjustment) {
      return new Step(
          Objects.requireNonNullElse(lower, Double.NEGATIVE_INFINITY),
          Objects.requireNonNullElse(upper, Double.POSITIVE_INFINITY),
          adjustment);
    }
  }

  /**
   * A scaling policy.
   *
   * @param cooldownSeconds how long it may hold back once new capacity is in service
   */
  record Policy(
      String name,
      Method method,
      List<Step> steps,
      List<String> alarms,
      int cooldownSeconds,
      boolean enabled) {
    /** AWS's default for every kind of fleet. */
    static final int USUAL_COOLDOWN_SECONDS = 300;

    static Method methodOf(@Nullable String policyType, @Nullable String adjustmentType) {
      if ("TargetTrackingScaling".equals(policyType)) {
        return Method.TRACKS_TARGET;
      }
      return "ExactCapacity".equals(adjustmentType) ? Method.SETS : Method.ADJUSTS;
    }
  }

  /** An activity, and when it ended if it has. */
  record Logged(Activity activity, @Nullable Instant end) {}

  static FleetApi of(AwsResource resource, AwsClients aws) {
    return resource.kind() == AwsResource.Kind.AUTO_SCALING_GROUP
        ? new AutoScalingGroupApi(resource, aws)
        : new ScalableTargetApi(resource, aws);
  }

  Counts counts(Descriptions round);

  Limits limits(Descriptions round);

  List<Policy> policies(Descriptions round);

  /** Every activity since the given time or, if there is none, the newest. */
  List<Logged> activities(Instant since);
}
