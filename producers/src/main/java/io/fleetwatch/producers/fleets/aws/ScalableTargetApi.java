package io.fleetwatch.producers.fleets.aws;

import static io.fleetwatch.producers.aws.AwsCallException.calling;

import io.fleetwatch.producers.aws.ActivityText;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.aws.FleetApi.Hold;
import io.fleetwatch.producers.fleets.aws.FleetApi.Logged;
import io.fleetwatch.producers.fleets.aws.FleetApi.Step;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.applicationautoscaling.model.Alarm;
import software.amazon.awssdk.services.applicationautoscaling.model.DescribeScalingActivitiesResponse;
import software.amazon.awssdk.services.applicationautoscaling.model.NotScaledReason;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalableDimension;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalableTarget;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalingActivity;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalingPolicy;
import software.amazon.awssdk.services.applicationautoscaling.model.ServiceNamespace;
import software.amazon.awssdk.services.applicationautoscaling.model.StepScalingPolicyConfiguration;
import software.amazon.awssdk.services.applicationautoscaling.model.TargetTrackingScalingPolicyConfiguration;
import software.amazon.awssdk.services.ecs.model.Service;
import software.amazon.awssdk.services.ecs.model.ServiceEvent;
import software.amazon.awssdk.services.ecs.model.ServiceField;
import software.amazon.awssdk.services.sagemaker.model.DescribeEndpointResponse;
import software.amazon.awssdk.services.sagemaker.model.DescribeInferenceComponentResponse;
import software.amazon.awssdk.services.sagemaker.model.InferenceComponentRuntimeConfigSummary;
import software.amazon.awssdk.services.sagemaker.model.ProductionVariantSummary;

/** A SageMaker variant, inference component or ECS service: Application Auto Scaling's fleets. */
record ScalableTargetApi(AwsResource resource, AwsClients aws) implements FleetApi {
  private static final String DESCRIBE_TARGETS = "application-autoscaling:DescribeScalableTargets";

  /** SageMaker refuses to scale in these states, also while it carries out a scale-out. */
  private static final Set<String> BUSY = Set.of("Updating", "SystemUpdating", "RollingBack");

  /** The resources of a kind that are registered for scaling. */
  static List<AwsResource> list(AwsResource.Kind kind, AwsClients aws) {
    return targets(kind, null, aws).stream()
        .flatMap(target -> AwsResource.parse(target.resourceId()).stream())
        .toList();
  }

  /** The scalable targets of some resources of one kind, or of all if none is named. */
  static List<ScalableTarget> targets(
      AwsResource.Kind kind, @Nullable List<String> ids, AwsClients aws) {
    return calling(
        DESCRIBE_TARGETS,
        () ->
            aws
                .applicationAutoScaling()
                .describeScalableTargetsPaginator(
                    r -> r.serviceNamespace(namespace(kind)).resourceIds(ids))
                .scalableTargets()
                .stream()
                .filter(target -> target.scalableDimension() == dimension(kind))
                .toList());
  }

  @Override
  public Counts counts(Descriptions round) {
    return switch (resource.kind()) {
      case VARIANT -> variantCounts(endpoint(), round.now());
      case INFERENCE_COMPONENT -> componentCounts(component(), round.now());
      default -> serviceCounts(round.service(resource));
    };
  }

  @Override
  public Limits limits(Descriptions round) {
    return round
        .target(resource)
        .map(target -> new Limits(target.minCapacity(), target.maxCapacity(), suspension(target)))
        .orElse(Limits.UNKNOWN);
  }

  @Override
  public List<Policy> policies(Descriptions round) {
    return calling(
        "application-autoscaling:DescribeScalingPolicies",
        () ->
            aws
                .applicationAutoScaling()
                .describeScalingPoliciesPaginator(
                    r ->
                        r.serviceNamespace(namespace(resource.kind()))
                            .resourceId(resource.id())
                            .scalableDimension(dimension(resource.kind())))
                .scalingPolicies()
                .stream()
                .map(ScalableTargetApi::policy)
                .toList());
  }

  /** MaxResults stays out: with it, AWS has been seen to send no NextToken. */
  @Override
  public List<Logged> activities(Instant since) {
    return calling(
        "application-autoscaling:DescribeScalingActivities",
        () ->
            ActivityPages.since(
                since,
                aws
                    .applicationAutoScaling()
                    .describeScalingActivitiesPaginator(
                        r ->
                            r.serviceNamespace(namespace(resource.kind()))
                                .resourceId(resource.id())
                                .scalableDimension(dimension(resource.kind()))
                                .includeNotScaledActivities(true))
                    .stream()
                    .map(DescribeScalingActivitiesResponse::scalingActivities)
                    .iterator(),
                ScalingActivity::startTime,
                ScalableTargetApi::read));
  }

  Map<String, String> tags() {
    Map<String, String> tags = new HashMap<>();
    if (resource.kind() == AwsResource.Kind.ECS_SERVICE) {
      taggedService().tags().forEach(tag -> tags.put(tag.key(), Objects.toString(tag.value(), "")));
      return tags;
    }
    String arn =
        resource.kind() == AwsResource.Kind.VARIANT
            ? endpoint().endpointArn()
            : component().inferenceComponentArn();
    calling(
            "sagemaker:ListTags",
            () ->
                aws.sageMaker().listTagsPaginator(r -> r.resourceArn(arn)).tags().stream().toList())
        .forEach(tag -> tags.put(tag.key(), Objects.toString(tag.value(), "")));
    return tags;
  }

  private static @Nullable Hold suspension(ScalableTarget target) {
    return target.suspendedState() != null
            && Boolean.TRUE.equals(target.suspendedState().dynamicScalingOutSuspended())
        ? new Hold(
            AutoscalerReason.SUSPENDED,
            "Scaling out is suspended on the scalable target (DynamicScalingOutSuspended)")
        : null;
  }

  private static @Nullable Hold busy(String what, @Nullable String status) {
    return status != null && BUSY.contains(status)
        ? new Hold(AutoscalerReason.UPDATING, "The %s is %s".formatted(what, status))
        : null;
  }

  private static Counts componentCounts(DescribeInferenceComponentResponse component, Instant now) {
    InferenceComponentRuntimeConfigSummary copies = component.runtimeConfig();
    return new Counts(
        now,
        copies == null ? null : copies.desiredCopyCount(),
        copies == null ? null : copies.currentCopyCount(),
        busy("inference component", component.inferenceComponentStatusAsString()),
        component.failureReason());
  }

  /**
   * Events come newest first, and those of tasks that don't start say "is unable" or "was unable".
   */
  private Counts serviceCounts(BatchedLookup.Answer<Service> answer) {
    Service service = answer.value().orElseThrow(this::noService);
    String trouble =
        service.events().stream()
            .limit(1)
            .map(ServiceEvent::message)
            .filter(message -> message != null && message.contains(" unable "))
            .findFirst()
            .orElse(null);
    int outgoing =
        service.deployments().stream()
            .filter(deployment -> !"PRIMARY".equals(deployment.status()))
            .mapToInt(deployment -> Objects.requireNonNullElse(deployment.runningCount(), 0))
            .sum();
    return new Counts(
        answer.time(),
        service.desiredCount(),
        service.runningCount(),
        null,
        trouble,
        service.hasDeployments() ? outgoing : null);
  }

  private Counts variantCounts(DescribeEndpointResponse endpoint, Instant now) {
    List<ProductionVariantSummary> variants = endpoint.productionVariants();
    Hold hold = busy("endpoint", endpoint.endpointStatusAsString());
    if (variants.isEmpty()) {
      // The endpoint is still being created.
      return new Counts(now, null, null, hold, null);
    }
    return variants.stream()
        .filter(variant -> resource.variant().equals(variant.variantName()))
        .findFirst()
        .map(
            variant ->
                new Counts(
                    now,
                    variant.desiredInstanceCount(),
                    variant.currentInstanceCount(),
                    hold,
                    endpoint.failureReason()))
        .orElseThrow(
            () ->
                new PollException(
                    "Endpoint %s has no variant %s. It has %s"
                        .formatted(
                            resource.name(),
                            resource.variant(),
                            variants.stream()
                                .map(ProductionVariantSummary::variantName)
                                .toList())));
  }

  private DescribeEndpointResponse endpoint() {
    return calling(
        "sagemaker:DescribeEndpoint",
        () -> aws.sageMaker().describeEndpoint(r -> r.endpointName(resource.name())));
  }

  private DescribeInferenceComponentResponse component() {
    return calling(
        "sagemaker:DescribeInferenceComponent",
        () ->
            aws.sageMaker()
                .describeInferenceComponent(r -> r.inferenceComponentName(resource.name())));
  }

  private Service taggedService() {
    return calling(
            "ecs:DescribeServices",
            () ->
                aws.ecs()
                    .describeServices(
                        r ->
                            r.cluster(resource.cluster())
                                .services(resource.name())
                                .include(ServiceField.TAGS)))
        .services()
        .stream()
        .filter(service -> !"INACTIVE".equals(service.status()))
        .findFirst()
        .orElseThrow(this::noService);
  }

  private PollException noService() {
    return new PollException(
        "Cluster %s in %s has no active service %s"
            .formatted(resource.cluster(), aws.region(), resource.name()));
  }

  private static Policy policy(ScalingPolicy policy) {
    StepScalingPolicyConfiguration steps = policy.stepScalingPolicyConfiguration();
    TargetTrackingScalingPolicyConfiguration tracking =
        policy.targetTrackingScalingPolicyConfiguration();
    Integer cooldown =
        steps != null ? steps.cooldown() : tracking != null ? tracking.scaleOutCooldown() : null;
    return new Policy(
        policy.policyName(),
        Policy.methodOf(
            policy.policyTypeAsString(), steps == null ? null : steps.adjustmentTypeAsString()),
        steps == null
            ? List.of()
            : steps.stepAdjustments().stream()
                .map(
                    s ->
                        Step.of(
                            s.metricIntervalLowerBound(),
                            s.metricIntervalUpperBound(),
                            s.scalingAdjustment()))
                .toList(),
        policy.alarms().stream().map(Alarm::alarmName).toList(),
        Objects.requireNonNullElse(cooldown, Policy.USUAL_COOLDOWN_SECONDS),
        true);
  }

  private static List<Logged> read(ScalingActivity a) {
    ActivityText text =
        new ActivityText(
            a.activityId(),
            a.startTime(),
            a.description(),
            a.cause(),
            a.statusCodeAsString(),
            a.statusMessage());
    List<String> reasons = a.notScaledReasons().stream().map(NotScaledReason::code).toList();
    return List.of(new Logged(text.fromApplicationAutoScaling(reasons), a.endTime()));
  }

  private static ServiceNamespace namespace(AwsResource.Kind kind) {
    return kind == AwsResource.Kind.ECS_SERVICE ? ServiceNamespace.ECS : ServiceNamespace.SAGEMAKER;
  }

  private static ScalableDimension dimension(AwsResource.Kind kind) {
    return switch (kind) {
      case VARIANT -> ScalableDimension.SAGEMAKER_VARIANT_DESIRED_INSTANCE_COUNT;
      case INFERENCE_COMPONENT ->
          ScalableDimension.SAGEMAKER_INFERENCE_COMPONENT_DESIRED_COPY_COUNT;
      default -> ScalableDimension.ECS_SERVICE_DESIRED_COUNT;
    };
  }
}
