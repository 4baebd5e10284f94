package io.fleetwatch.producers.fleets.aws;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import io.fleetwatch.producers.aws.ActivityText;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.schemas.fleets.Activity;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.model.Alarm;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.DescribeScalingActivitiesResponse;
import software.amazon.awssdk.services.autoscaling.model.LifecycleState;
import software.amazon.awssdk.services.autoscaling.model.ScalingPolicy;
import software.amazon.awssdk.services.autoscaling.model.StepAdjustment;

/** An EC2 Auto Scaling group. */
record AutoScalingGroupApi(String name, AwsClients aws) implements FleetApi {
  private static final String DESCRIBE_GROUPS = "autoscaling:DescribeAutoScalingGroups";

  /** Every group, with its tags. */
  static Map<AwsResource, Map<String, String>> list(AwsClients aws) {
    Map<AwsResource, Map<String, String>> groups = new HashMap<>();
    calling(
            DESCRIBE_GROUPS,
            () ->
                aws.autoScaling().describeAutoScalingGroupsPaginator().autoScalingGroups().stream()
                    .toList())
        .forEach(
            group -> groups.put(AwsResource.group(group.autoScalingGroupName()), tagsOf(group)));
    return groups;
  }

  /** Where instances have weights, the desired capacity is in those units too. */
  @Override
  public Counts counts() {
    AutoScalingGroup group = group();
    int inService =
        group.instances().stream()
            .filter(instance -> instance.lifecycleState() == LifecycleState.IN_SERVICE)
            .mapToInt(
                i -> i.weightedCapacity() == null ? 1 : Integer.parseInt(i.weightedCapacity()))
            .sum();
    return new Counts(group.desiredCapacity(), inService);
  }

  @Override
  public Limits limits() {
    AutoScalingGroup group = group();
    return new Limits(group.minSize(), group.maxSize());
  }

  @Override
  public List<Policy> policies() {
    return calling(
        "autoscaling:DescribePolicies",
        () ->
            aws
                .autoScaling()
                .describePoliciesPaginator(r -> r.autoScalingGroupName(name))
                .scalingPolicies()
                .stream()
                .filter(policy -> !Boolean.FALSE.equals(policy.enabled()))
                .map(AutoScalingGroupApi::policy)
                .toList());
  }

  @Override
  public List<Activity> activities(Instant since) {
    return calling(
        "autoscaling:DescribeScalingActivities",
        () ->
            ActivityPages.since(
                since,
                aws
                    .autoScaling()
                    .describeScalingActivitiesPaginator(r -> r.autoScalingGroupName(name))
                    .stream()
                    .map(DescribeScalingActivitiesResponse::activities)
                    .iterator(),
                a -> a.startTime(),
                a ->
                    new ActivityText(
                            a.activityId(),
                            a.startTime(),
                            a.description(),
                            a.cause(),
                            a.statusCodeAsString(),
                            a.statusMessage())
                        .fromEc2AutoScaling()));
  }

  private AutoScalingGroup group() {
    return calling(
            DESCRIBE_GROUPS,
            () -> aws.autoScaling().describeAutoScalingGroups(r -> r.autoScalingGroupNames(name)))
        .autoScalingGroups()
        .stream()
        .findFirst()
        .orElseThrow(
            () ->
                new PollException(
                    "There is no Auto Scaling group " + name + " in " + aws.region()));
  }

  private static Map<String, String> tagsOf(AutoScalingGroup group) {
    Map<String, String> tags = new HashMap<>();
    group.tags().forEach(tag -> tags.put(tag.key(), Objects.toString(tag.value(), "")));
    return tags;
  }

  private static Policy policy(ScalingPolicy policy) {
    Stream<Integer> adjustments =
        Stream.concat(
            Stream.ofNullable(policy.scalingAdjustment()),
            policy.stepAdjustments().stream().map(StepAdjustment::scalingAdjustment));
    return new Policy(
        policy.policyName(),
        "TargetTrackingScaling".equals(policy.policyType()),
        "ExactCapacity".equals(policy.adjustmentType()),
        adjustments.toList(),
        policy.alarms().stream().map(Alarm::alarmName).toList());
  }
}
