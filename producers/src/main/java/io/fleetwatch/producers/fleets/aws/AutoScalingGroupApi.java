package io.fleetwatch.producers.fleets.aws;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import io.fleetwatch.producers.aws.ActivityText;
import io.fleetwatch.producers.aws.AwsCallException;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.ActivityLedger;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.aws.FleetApi.Hold;
import io.fleetwatch.producers.fleets.aws.FleetApi.Logged;
import io.fleetwatch.producers.fleets.aws.FleetApi.Step;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.autoscaling.model.Activity;
import software.amazon.awssdk.services.autoscaling.model.Alarm;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.DescribeScalingActivitiesResponse;
import software.amazon.awssdk.services.autoscaling.model.Instance;
import software.amazon.awssdk.services.autoscaling.model.LifecycleState;
import software.amazon.awssdk.services.autoscaling.model.ScalingPolicy;

/** An EC2 Auto Scaling group. */
final class AutoScalingGroupApi implements FleetApi {
  static final String DESCRIBE_GROUPS = "autoscaling:DescribeAutoScalingGroups";
  private static final String DESCRIBE_ACTIVITIES = "autoscaling:DescribeScalingActivities";
  private static final Pattern INSTANCE_ID = Pattern.compile("\\bi-\\w+");

  private final AwsResource resource;
  private final AwsClients aws;

  /** The instances whose launch is known to be over. */
  private volatile Set<String> warm = Set.of();

  /** The instances in service when the group last had all that was desired. */
  private volatile Set<String> lastWhole = Set.of();

  AutoScalingGroupApi(AwsResource resource, AwsClients aws) {
    this.resource = resource;
    this.aws = aws;
  }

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

  /**
   * An instance is InService while it warms up, and only the activity of its launch tells. Where
   * instances have weights, the desired capacity is in those units too.
   */
  @Override
  public Counts counts(Descriptions round) {
    AutoScalingGroup group = group(round);
    Instant time = round.group(resource).time();
    Map<String, Integer> weights = new HashMap<>();
    for (Instance instance : group.instances()) {
      if (instance.lifecycleState() == LifecycleState.IN_SERVICE) {
        String weight = instance.weightedCapacity();
        weights.put(instance.instanceId(), weight == null ? 1 : Integer.parseInt(weight));
      }
    }
    Set<String> warming = new HashSet<>(weights.keySet());
    warming.removeAll(warm);
    try {
      warming.retainAll(warming.isEmpty() ? Set.of() : instancesWithUnfinishedActivity());
    } catch (AwsCallException e) {
      // The feed of activities reports the failure. Without the permission, this is never known.
      if (e.reason() != FailureReason.DENIED) {
        return new Counts(time, group.desiredCapacity(), null, suspension(group), null);
      }
      warming.clear();
    }
    weights.keySet().removeAll(warming);
    warm = Set.copyOf(weights.keySet());
    String shortfall =
        warming.isEmpty() ? null : "Instances that are warming up: " + warming.size();
    if (isSuspended(group, "Launch")) {
      shortfall = suspended("Launch");
    }
    int current = weights.values().stream().mapToInt(Integer::intValue).sum();
    if (current >= group.desiredCapacity() || lastWhole.isEmpty()) {
      lastWhole = warm;
    }
    return new Counts(
        time, group.desiredCapacity(), current, suspension(group), shortfall, outgoing(weights));
  }

  /** A refresh shows only as instances that go one after another, while the group stays short. */
  private int outgoing(Map<String, Integer> weights) {
    return weights.keySet().containsAll(lastWhole)
        ? 0
        : lastWhole.stream().mapToInt(id -> weights.getOrDefault(id, 0)).sum();
  }

  @Override
  public Limits limits(Descriptions round) {
    AutoScalingGroup group = group(round);
    return new Limits(group.minSize(), group.maxSize(), null);
  }

  @Override
  public List<Policy> policies(Descriptions round) {
    int cooldown =
        Objects.requireNonNullElse(group(round).defaultCooldown(), Policy.USUAL_COOLDOWN_SECONDS);
    return calling(
        "autoscaling:DescribePolicies",
        () ->
            aws
                .autoScaling()
                .describePoliciesPaginator(r -> r.autoScalingGroupName(resource.name()))
                .scalingPolicies()
                .stream()
                .map(policy -> policy(policy, cooldown))
                .toList());
  }

  @Override
  public List<Logged> activities(Instant since) {
    return calling(
        DESCRIBE_ACTIVITIES,
        () ->
            ActivityPages.since(
                since, activityPages(), Activity::startTime, AutoScalingGroupApi::read));
  }

  /** EC2 lists unfinished activities first. */
  private Set<String> instancesWithUnfinishedActivity() {
    return calling(
        DESCRIBE_ACTIVITIES,
        () -> {
          Set<String> ids = new HashSet<>();
          boolean unfinished = true;
          for (Iterator<List<Activity>> pages = activityPages(); unfinished && pages.hasNext(); ) {
            for (Activity activity : pages.next()) {
              unfinished = ActivityLedger.unfinished(read(activity).get(0).activity());
              Matcher id = INSTANCE_ID.matcher(Objects.toString(activity.description(), ""));
              if (unfinished && id.find()) {
                ids.add(id.group());
              }
            }
          }
          return ids;
        });
  }

  private Iterator<List<Activity>> activityPages() {
    return aws
        .autoScaling()
        .describeScalingActivitiesPaginator(r -> r.autoScalingGroupName(resource.name()))
        .stream()
        .map(DescribeScalingActivitiesResponse::activities)
        .iterator();
  }

  private static List<Logged> read(Activity a) {
    return new ActivityText(
            a.activityId(),
            a.startTime(),
            a.description(),
            a.cause(),
            a.statusCodeAsString(),
            a.statusMessage())
        .fromEc2AutoScaling().stream().map(activity -> new Logged(activity, a.endTime())).toList();
  }

  private AutoScalingGroup group(Descriptions round) {
    return round
        .group(resource)
        .value()
        .orElseThrow(
            () ->
                new PollException(
                    "There is no Auto Scaling group " + resource.name() + " in " + aws.region()));
  }

  /** Without AlarmNotification no policy runs, and without Launch nothing comes of one. */
  private static @Nullable Hold suspension(AutoScalingGroup group) {
    return Stream.of("AlarmNotification", "Launch")
        .filter(process -> isSuspended(group, process))
        .map(process -> new Hold(AutoscalerReason.SUSPENDED, suspended(process)))
        .findFirst()
        .orElse(null);
  }

  private static boolean isSuspended(AutoScalingGroup group, String process) {
    return group.suspendedProcesses().stream().anyMatch(p -> process.equals(p.processName()));
  }

  private static String suspended(String process) {
    return "The group's %s process is suspended (SuspendedProcesses)".formatted(process);
  }

  private static Map<String, String> tagsOf(AutoScalingGroup group) {
    Map<String, String> tags = new HashMap<>();
    group.tags().forEach(tag -> tags.put(tag.key(), Objects.toString(tag.value(), "")));
    return tags;
  }

  /** Only a simple policy has a cooldown. The others wait for instances to warm up. */
  private static Policy policy(ScalingPolicy policy, int groupCooldown) {
    boolean simple = policy.scalingAdjustment() != null;
    return new Policy(
        policy.policyName(),
        Policy.methodOf(policy.policyType(), policy.adjustmentType()),
        simple
            ? List.of(Step.of(null, null, policy.scalingAdjustment()))
            : policy.stepAdjustments().stream()
                .map(
                    s ->
                        Step.of(
                            s.metricIntervalLowerBound(),
                            s.metricIntervalUpperBound(),
                            s.scalingAdjustment()))
                .toList(),
        policy.alarms().stream().map(Alarm::alarmName).toList(),
        simple ? Objects.requireNonNullElse(policy.cooldown(), groupCooldown) : 0,
        !Boolean.FALSE.equals(policy.enabled()));
  }
}
