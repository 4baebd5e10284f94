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
import software.amazon.awssdk.services.applicationautoscaling.model.Alarm;
import software.amazon.awssdk.services.applicationautoscaling.model.DescribeScalingActivitiesResponse;
import software.amazon.awssdk.services.applicationautoscaling.model.NotScaledReason;
import software.amazon.awssdk.services.applicationautoscaling.model.PolicyType;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalableDimension;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalingActivity;
import software.amazon.awssdk.services.applicationautoscaling.model.ScalingPolicy;
import software.amazon.awssdk.services.applicationautoscaling.model.ServiceNamespace;
import software.amazon.awssdk.services.applicationautoscaling.model.StepScalingPolicyConfiguration;
import software.amazon.awssdk.services.ecs.model.Service;
import software.amazon.awssdk.services.ecs.model.ServiceField;
import software.amazon.awssdk.services.sagemaker.model.DescribeEndpointResponse;
import software.amazon.awssdk.services.sagemaker.model.DescribeInferenceComponentResponse;
import software.amazon.awssdk.services.sagemaker.model.InferenceComponentRuntimeConfigSummary;
import software.amazon.awssdk.services.sagemaker.model.ProductionVariantSummary;

/** A SageMaker variant, inference component or ECS service: Application Auto Scaling's fleets. */
record ScalableTargetApi(AwsResource resource, AwsClients aws) implements FleetApi {
  private static final String DESCRIBE_TARGETS = "application-autoscaling:DescribeScalableTargets";

  /** The resources of a kind that are registered for scaling. */
  static List<AwsResource> list(AwsResource.Kind kind, AwsClients aws) {
    return calling(
        DESCRIBE_TARGETS,
        () ->
            aws
                .applicationAutoScaling()
                .describeScalableTargetsPaginator(r -> r.serviceNamespace(namespace(kind)))
                .scalableTargets()
                .stream()
                .filter(target -> target.scalableDimension() == dimension(kind))
                .flatMap(target -> AwsResource.parse(target.resourceId()).stream())
                .toList());
  }

  @Override
  public Counts counts() {
    return switch (resource.kind()) {
      case VARIANT -> variantCounts();
      case INFERENCE_COMPONENT -> {
        InferenceComponentRuntimeConfigSummary copies = component().runtimeConfig();
        yield copies == null
            ? new Counts(null, null)
            : new Counts(copies.desiredCopyCount(), copies.currentCopyCount());
      }
      default -> {
        Service service = service(List.of());
        yield new Counts(service.desiredCount(), service.runningCount());
      }
    };
  }

  @Override
  public Limits limits() {
    return calling(
        DESCRIBE_TARGETS,
        () ->
            aws
                .applicationAutoScaling()
                .describeScalableTargetsPaginator(
                    r ->
                        r.serviceNamespace(namespace(resource.kind()))
                            .resourceIds(resource.id())
                            .scalableDimension(dimension(resource.kind())))
                .scalableTargets()
                .stream()
                .findFirst()
                .map(target -> new Limits(target.minCapacity(), target.maxCapacity()))
                .orElse(new Limits(null, null)));
  }

  @Override
  public List<Policy> policies() {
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
  public List<Activity> activities(Instant since) {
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
      service(List.of(ServiceField.TAGS))
          .tags()
          .forEach(tag -> tags.put(tag.key(), Objects.toString(tag.value(), "")));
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

  private Counts variantCounts() {
    List<ProductionVariantSummary> variants = endpoint().productionVariants();
    if (variants.isEmpty()) {
      // The endpoint is still being created.
      return new Counts(null, null);
    }
    return variants.stream()
        .filter(variant -> resource.variant().equals(variant.variantName()))
        .findFirst()
        .map(variant -> new Counts(variant.desiredInstanceCount(), variant.currentInstanceCount()))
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

  private Service service(List<ServiceField> extras) {
    return calling(
            "ecs:DescribeServices",
            () ->
                aws.ecs()
                    .describeServices(
                        r ->
                            r.cluster(resource.cluster())
                                .services(resource.name())
                                .include(extras)))
        .services()
        .stream()
        .filter(service -> !"INACTIVE".equals(service.status()))
        .findFirst()
        .orElseThrow(
            () ->
                new PollException(
                    "Cluster %s in %s has no active service %s"
                        .formatted(resource.cluster(), aws.region(), resource.name())));
  }

  private static Policy policy(ScalingPolicy policy) {
    StepScalingPolicyConfiguration steps = policy.stepScalingPolicyConfiguration();
    return new Policy(
        policy.policyName(),
        policy.policyType() == PolicyType.TARGET_TRACKING_SCALING,
        steps != null && "ExactCapacity".equals(steps.adjustmentTypeAsString()),
        steps == null
            ? List.of()
            : steps.stepAdjustments().stream().map(step -> step.scalingAdjustment()).toList(),
        policy.alarms().stream().map(Alarm::alarmName).toList());
  }

  private static List<Activity> read(ScalingActivity a) {
    ActivityText text =
        new ActivityText(
            a.activityId(),
            a.startTime(),
            a.description(),
            a.cause(),
            a.statusCodeAsString(),
            a.statusMessage());
    return List.of(
        text.fromApplicationAutoScaling(
            a.notScaledReasons().stream().map(NotScaledReason::code).toList()));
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
