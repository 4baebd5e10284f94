package io.fleetwatch.streams.replay;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.policies.ModelledAws;
import io.fleetwatch.streams.policies.ModelledAws.Rule;
import io.fleetwatch.streams.policies.ModelledAws.TargetAlarms;
import io.fleetwatch.streams.policies.ModelledAws.Tracking;
import io.fleetwatch.streams.policies.ModelledAws.Watch;
import io.fleetwatch.streams.policies.ModelledFleet;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.policies.ModelledHpa.Behavior;
import io.fleetwatch.streams.policies.ModelledHpa.Rules;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import io.fleetwatch.streams.policies.ModelledKeda;
import io.fleetwatch.streams.policies.ScalingModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The model of the policy that the fleet really ran, and how well it gives the fleet's decisions.
 *
 * @param given the name of that policy among those to replay, or null if it was rebuilt from the
 *     recording
 */
public record OwnPolicy(@Nullable String given, ScalingModel model, DecisionMatch match) {
  /** A recorded threshold may be an HPA's bare target, or have its tolerance in it. */
  private static final double SAME_THRESHOLD = 0.11;

  /**
   * A recording holds only part of a policy, so the one that fits best is taken, of those that
   * agree with that part. Empty without decisions, or if nothing says which policy made them.
   */
  public static Optional<OwnPolicy> find(
      RecordedFleet fleet, Scene scene, Map<String, ScalingModel> given, Duration sync) {
    List<CountChange> recorded =
        fleet.decisions().stream().filter(change -> !change.outside()).toList();
    if (recorded.isEmpty()) {
      return Optional.empty();
    }
    Double threshold = fleet.threshold();
    List<OwnPolicy> candidates = new ArrayList<>();
    given.forEach(
        (name, model) -> {
          if (mayBe(model, fleet.policy())
              && (threshold == null
                  || Math.abs(model.threshold() / threshold - 1) <= SAME_THRESHOLD)) {
            OwnPolicy candidate = new OwnPolicy(name, model, match(model, fleet, recorded, scene));
            if (candidate.match().isTrusted()) {
              candidates.add(candidate);
            }
          }
        });
    if (threshold != null && fleet.policy() != null) {
      for (ScalingModel model : rebuilt(fleet.policy(), threshold, sync)) {
        candidates.add(new OwnPolicy(null, model, match(model, fleet, recorded, scene)));
      }
    }
    return candidates.stream()
        .max(
            Comparator.comparingDouble((OwnPolicy own) -> own.match().share())
                .thenComparing(own -> own.given() != null));
  }

  /** The recorded alarm, with AWS's usual timing where that is missing. */
  public static Watch alarmOf(FleetPolicy policy, double threshold) {
    int period =
        Math.max(1, requireNonNullElse(policy.getAlarmPeriodSeconds(), usualPeriod(policy)));
    int periods =
        Math.max(1, requireNonNullElse(policy.getAlarmEvaluationSeconds(), 3 * period) / period);
    return new Watch(
        threshold,
        true,
        policy.getThresholdInclusive(),
        Duration.ofSeconds(period),
        periods,
        Math.max(1, requireNonNullElse(policy.getAlarmDatapoints(), periods)));
  }

  private static int usualPeriod(FleetPolicy policy) {
    return requireNonNullElse(policy.getAlarmEvaluationSeconds(), 0) % 60 == 0 ? 60 : 10;
  }

  private static DecisionMatch match(
      ScalingModel model, RecordedFleet fleet, List<CountChange> recorded, Scene scene) {
    Duration slack = model.timingSlack().plus(scene.demand().spacing());
    List<CountChange> replayed =
        PolicyReplay.decisions(ModelledFleet.play(model, scene)).stream()
            .filter(change -> change.time().isBefore(fleet.polledThrough().plus(slack)))
            .toList();
    return DecisionMatch.of(recorded, replayed, slack);
  }

  /** An AWS model's timing is so loose that it would fit many a decision of a slow HPA. */
  private static boolean mayBe(ScalingModel model, @Nullable FleetPolicy policy) {
    if (policy == null) {
      return true;
    }
    return model instanceof ModelledAws
        ? policy.getPlatform() != Platform.KUBERNETES
        : !isAws(policy);
  }

  private static boolean isAws(FleetPolicy policy) {
    return policy.getAlarmEvaluationSeconds() != null
        || EnumSet.of(Platform.SAGEMAKER, Platform.ECS, Platform.EC2)
            .contains(policy.getPlatform());
  }

  private static List<ScalingModel> rebuilt(FleetPolicy policy, double threshold, Duration sync) {
    if (isAws(policy)) {
      return List.of(tracking(policy, threshold));
    }
    Duration window = Duration.ofSeconds(requireNonNullElse(policy.getStabilizationSeconds(), 0));
    Rules up = new Rules(window, Rules.UP.select(), Rules.UP.rates(), Rules.UP.tolerance());
    ScalingModel withBehavior = hpa(policy, threshold, new Behavior(up, Rules.DOWN), sync);
    return window.isZero()
        ? List.of(withBehavior, hpa(policy, threshold, null, sync))
        : List.of(withBehavior);
  }

  private static ScalingModel tracking(FleetPolicy policy, double threshold) {
    boolean ec2 = policy.getPlatform() == Platform.EC2;
    Watch high = alarmOf(policy, threshold);
    Watch low = TargetAlarms.of(threshold, high.period(), ec2).low();
    return new ModelledAws(
        requireNonNullElse(policy.getMinCapacity(), 1),
        requireNonNullElse(policy.getMaxCapacity(), ScalingModel.MOST_REPLICAS),
        Stream.of(high, low)
            .map(alarm -> new Rule(alarm, new Tracking(threshold), ModelledAws.USUAL_COOLDOWN, ec2))
            .toList());
  }

  private static ScalingModel hpa(
      FleetPolicy policy, double threshold, @Nullable Behavior behavior, Duration sync) {
    int min = requireNonNullElse(policy.getMinCapacity(), 1);
    ModelledHpa hpa =
        new ModelledHpa(
            Math.max(1, min),
            requireNonNullElse(policy.getMaxCapacity(), ScalingModel.MOST_REPLICAS),
            policy.getLoadCountsDesired() ? Sharing.ALL_PODS : Sharing.EACH_POD,
            threshold / (1 + ModelledHpa.USUAL_TOLERANCE),
            behavior,
            sync);
    return min > 0
        ? hpa
        : new ModelledKeda(
            hpa,
            true,
            requireNonNullElse(policy.getWakeThreshold(), 0.0),
            ModelledKeda.USUAL_POLLING,
            ModelledKeda.USUAL_COOLDOWN);
  }
}
