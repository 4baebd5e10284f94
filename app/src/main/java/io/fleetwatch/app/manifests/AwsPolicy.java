package io.fleetwatch.app.manifests;

import io.fleetwatch.app.config.Section;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.streams.policies.ModelledAws;
import io.fleetwatch.streams.policies.ModelledAws.Rule;
import io.fleetwatch.streams.policies.ModelledAws.TargetAlarms;
import io.fleetwatch.streams.policies.ModelledAws.Tracking;
import io.fleetwatch.streams.policies.ModelledAws.Watch;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.policies.StepAdjustments;
import io.fleetwatch.streams.replay.OwnPolicy;
import io.fleetwatch.streams.study.Figures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** One target-tracking or step policy, of Application Auto Scaling or of EC2. */
final class AwsPolicy {
  private static final int LONGEST_SECONDS = 30 * 86_400;

  final List<Rule> rules = new ArrayList<>();
  final List<String> metrics = new ArrayList<>();
  final List<String> assumptions = new ArrayList<>();

  private final Section policy;
  private final List<AwsAlarm> alarms;
  private final boolean ec2;

  /** Reads it, with the alarms that set it off. */
  AwsPolicy(Section policy, List<AwsAlarm> alarms, FleetPolicy recorded) {
    this.policy = policy;
    this.alarms = alarms;
    this.ec2 =
        Stream.of("AutoScalingGroupName", "AdjustmentType", AwsDocuments.EC2_TRACKING)
            .anyMatch(policy::has);
    PolicyFormat.passOver(
        policy,
        "PolicyName PolicyARN ServiceNamespace ResourceId ScalableDimension CreationTime Alarms");
    PolicyFormat.oneOf(policy, "Enabled", "true");
    PolicyFormat.oneOf(policy, "PolicyType", "TargetTrackingScaling", "StepScaling");
    String tracking = ec2 ? AwsDocuments.EC2_TRACKING : AwsDocuments.TRACKING;
    if (policy.has(tracking)) {
      // EC2 describes every policy with a list of steps.
      if (policy.json("StepAdjustments").filter(steps -> !steps.isEmpty()).isPresent()) {
        PolicyFormat.refuse(policy, "StepAdjustments");
      }
      track(policy.section(tracking));
    } else {
      step(ec2 ? policy : policy.section(AwsDocuments.STEPS), recorded);
    }
    alarms.stream().map(AwsAlarm::metric).filter(Objects::nonNull).forEach(metrics::add);
  }

  private void track(Section config) {
    PolicyFormat.require(config, "TargetValue");
    double target = config.number("TargetValue", 1e-9, Double.MAX_VALUE).orElse(1.0);
    Section predefined = config.section("PredefinedMetricSpecification");
    PolicyFormat.passOver(predefined, "ResourceLabel");
    Section custom = config.section("CustomizedMetricSpecification");
    PolicyFormat.passOver(custom, "Namespace Dimensions Statistic Unit Metrics");
    predefined.string("PredefinedMetricType").ifPresent(metrics::add);
    custom.string("MetricName").ifPresent(metrics::add);
    boolean fine = metrics.stream().anyMatch(metric -> metric.endsWith("HighResolution"));
    Duration period =
        PolicyFormat.seconds(custom, "Period", 10, 60, Duration.ofSeconds(fine ? 10 : 60));
    TargetAlarms usual = TargetAlarms.of(target, period, ec2);
    Duration in = cooldown(config, "ScaleInCooldown");
    Duration out = cooldown(config, "ScaleOutCooldown");
    rules.add(new Rule(given(true).orElse(usual.high()), new Tracking(target), out, ec2));
    if (!config.flag("DisableScaleIn", false)) {
      rules.add(new Rule(given(false).orElse(usual.low()), new Tracking(target), in, ec2));
    }
    assumptions.add(
        "Target tracking asks for the demand over the target, rounded up, even during a scale-out cooldown. AWS does not publish its formula.");
    if (alarms.isEmpty()) {
      assumptions.add(
          "Its alarms are high for 3 periods, or under %s of the target for 15 minutes."
              .formatted(Figures.number(usual.low().threshold() / target)));
    }
  }

  private Optional<Watch> given(boolean above) {
    return alarms.stream().map(AwsAlarm::watch).filter(w -> w.above() == above).findFirst();
  }

  private void step(Section config, FleetPolicy recorded) {
    PolicyFormat.require(config, "AdjustmentType");
    PolicyFormat.oneOf(config, "MetricAggregationType", "Average");
    StepAdjustments.Unit unit =
        switch (PolicyFormat.oneOf(
            config,
            "AdjustmentType",
            "ChangeInCapacity",
            "PercentChangeInCapacity",
            "ExactCapacity")) {
          case "ExactCapacity" -> StepAdjustments.Unit.EXACT;
          case "PercentChangeInCapacity" -> StepAdjustments.Unit.PERCENT;
          default -> StepAdjustments.Unit.CHANGE;
        };
    StepAdjustments steps =
        new StepAdjustments(
            unit,
            intervals(config),
            config.integer("MinAdjustmentMagnitude", 0, ScalingModel.MOST_REPLICAS).orElse(0));
    Duration cooldown = cooldown(config, "Cooldown");
    alarms.forEach(alarm -> rules.add(new Rule(alarm.watch(), steps, cooldown, ec2)));
    if (!alarms.isEmpty()) {
      return;
    }
    Double threshold = recorded.getLoadThreshold();
    Optional<Double> firstRise = steps.firstRise();
    if (threshold == null
        || firstRise.isEmpty()
        || steps.intervals().stream().anyMatch(i -> i.upper() <= 0)) {
      config.problem(
          "StepAdjustments",
          "need the alarm that sets them off. Append the output of aws cloudwatch describe-alarms to the file");
      return;
    }
    Watch watch = OwnPolicy.alarmOf(recorded, threshold - firstRise.get());
    rules.add(new Rule(watch, steps, cooldown, ec2));
    assumptions.add(
        "A step policy without its alarm has the fleet's: above %s for %d of %d periods of %d s."
            .formatted(
                Figures.number(watch.threshold()),
                watch.datapoints(),
                watch.periods(),
                watch.period().toSeconds()));
  }

  private static List<StepAdjustments.Interval> intervals(Section config) {
    List<StepAdjustments.Interval> intervals = new ArrayList<>();
    for (Section step : config.sections("StepAdjustments")) {
      PolicyFormat.require(step, "ScalingAdjustment");
      intervals.add(
          new StepAdjustments.Interval(
              step.number("MetricIntervalLowerBound", -1e18, 1e18).orElse(Double.NEGATIVE_INFINITY),
              step.number("MetricIntervalUpperBound", -1e18, 1e18).orElse(Double.POSITIVE_INFINITY),
              step.integer(
                      "ScalingAdjustment", -ScalingModel.MOST_REPLICAS, ScalingModel.MOST_REPLICAS)
                  .orElse(0)));
    }
    intervals.sort(Comparator.comparingDouble(StepAdjustments.Interval::lower));
    boolean joined = !intervals.isEmpty();
    for (int i = 0; i < intervals.size(); i++) {
      StepAdjustments.Interval interval = intervals.get(i);
      joined &=
          interval.lower() < interval.upper()
              && (i == 0 || interval.lower() == intervals.get(i - 1).upper());
    }
    if (!joined) {
      config.problem("StepAdjustments", "must be one or more intervals with no gap or overlap");
    }
    return intervals;
  }

  private Duration cooldown(Section config, String key) {
    return PolicyFormat.seconds(
        ec2 ? policy : config,
        ec2 ? "EstimatedInstanceWarmup" : key,
        0,
        LONGEST_SECONDS,
        ModelledAws.USUAL_COOLDOWN);
  }
}
