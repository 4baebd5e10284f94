package io.fleetwatch.producers.fleets.aws;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.aws.BatchedLookup.Answer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalableTarget;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;
import software.amazon.awssdk.services.ecs.model.Service;

/** One round of describing some fleets and their alarms, in as few calls as AWS allows. */
final class Descriptions {
  private final AwsClients aws;
  private final Supplier<Instant> now;
  private final BatchedLookup<AwsResource, Service> services;
  private final BatchedLookup<AwsResource, AutoScalingGroup> groups;
  private final BatchedLookup<AwsResource, ScalableTarget> targets;
  private final BatchedLookup<String, MetricAlarm> alarms;

  /** A round in which each fleet has calls of its own, until {@link #expect} says otherwise. */
  Descriptions(AwsClients aws, Supplier<Instant> now) {
    this.aws = aws;
    this.now = now;
    this.services = new BatchedLookup<>(10, AwsResource::cluster, this::describeServices, now);
    this.groups = new BatchedLookup<>(50, AwsResource::kind, this::describeGroups, now);
    this.targets = new BatchedLookup<>(50, AwsResource::kind, this::describeTargets, now);
    this.alarms = new BatchedLookup<>(100, name -> true, this::describeAlarms, now);
  }

  /** Has these fleets share calls, and likewise the alarms that they were last known to have. */
  void expect(List<AwsResource> fleets, List<String> alarmNames) {
    services.expect(ofKind(fleets, AwsResource.Kind.ECS_SERVICE::equals));
    groups.expect(ofKind(fleets, AwsResource.Kind.AUTO_SCALING_GROUP::equals));
    targets.expect(ofKind(fleets, kind -> kind != AwsResource.Kind.AUTO_SCALING_GROUP));
    alarms.expect(alarmNames);
  }

  Instant now() {
    return now.get();
  }

  Answer<Service> service(AwsResource fleet) {
    return services.get(fleet);
  }

  Answer<AutoScalingGroup> group(AwsResource fleet) {
    return groups.get(fleet);
  }

  Optional<ScalableTarget> target(AwsResource fleet) {
    return targets.get(fleet).value();
  }

  List<MetricAlarm> alarmsOf(List<FleetApi.Policy> policies) {
    List<String> names = policies.stream().flatMap(p -> p.alarms().stream()).distinct().toList();
    alarms.expect(names);
    return names.stream().flatMap(name -> alarms.get(name).value().stream()).toList();
  }

  private Map<AwsResource, Service> describeServices(List<AwsResource> fleets) {
    List<Service> active =
        calling(
                "ecs:DescribeServices",
                () ->
                    aws.ecs()
                        .describeServices(
                            r -> r.cluster(fleets.get(0).cluster()).services(names(fleets))))
            .services()
            .stream()
            .filter(service -> !"INACTIVE".equals(service.status()))
            .toList();
    return matched(fleets, AwsResource::name, active, Service::serviceName);
  }

  private Map<AwsResource, AutoScalingGroup> describeGroups(List<AwsResource> fleets) {
    List<AutoScalingGroup> found =
        calling(
            AutoScalingGroupApi.DESCRIBE_GROUPS,
            () ->
                aws
                    .autoScaling()
                    .describeAutoScalingGroupsPaginator(r -> r.autoScalingGroupNames(names(fleets)))
                    .autoScalingGroups()
                    .stream()
                    .toList());
    return matched(fleets, AwsResource::name, found, AutoScalingGroup::autoScalingGroupName);
  }

  private Map<AwsResource, ScalableTarget> describeTargets(List<AwsResource> fleets) {
    List<ScalableTarget> found =
        ScalableTargetApi.targets(
            fleets.get(0).kind(), fleets.stream().map(AwsResource::id).toList(), aws);
    return matched(fleets, AwsResource::id, found, ScalableTarget::resourceId);
  }

  private Map<String, MetricAlarm> describeAlarms(List<String> names) {
    List<MetricAlarm> found =
        calling(
            "cloudwatch:DescribeAlarms",
            () ->
                aws
                    .cloudWatch()
                    .describeAlarmsPaginator(r -> r.alarmNames(names).maxRecords(100))
                    .metricAlarms()
                    .stream()
                    .toList());
    return matched(names, name -> name, found, MetricAlarm::alarmName);
  }

  private static <K, V> Map<K, V> matched(
      List<K> asked, Function<K, String> nameAsked, List<V> found, Function<V, String> nameFound) {
    Map<String, V> byName = new HashMap<>();
    found.forEach(value -> byName.put(nameFound.apply(value), value));
    Map<K, V> matched = new HashMap<>();
    asked.forEach(key -> matched.computeIfAbsent(key, k -> byName.get(nameAsked.apply(k))));
    return matched;
  }

  private static List<String> names(List<AwsResource> fleets) {
    return fleets.stream().map(AwsResource::name).toList();
  }

  private static List<AwsResource> ofKind(
      List<AwsResource> fleets, Predicate<AwsResource.Kind> kind) {
    return fleets.stream().filter(fleet -> kind.test(fleet.kind())).toList();
  }
}
