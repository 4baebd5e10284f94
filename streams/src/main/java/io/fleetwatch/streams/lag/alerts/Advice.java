package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.Platform;
import org.jspecify.annotations.Nullable;

/** What to do about each kind of trouble, on the platform that has it. */
record Advice(Platform platform) {
  String scaleByHand() {
    return switch (platform) {
      case KUBERNETES ->
          "If users are affected, add replicas with `kubectl scale`, or raise the autoscaler's minimum.";
      case SAGEMAKER -> "If users are affected, raise the instance or copy count in SageMaker.";
      case ECS ->
          "If users are affected, raise the count with `aws ecs update-service --desired-count`.";
      case EC2 ->
          "If users are affected, raise the count with `aws autoscaling set-desired-capacity`.";
      case OTHER -> "If users are affected, raise the desired count by hand.";
    };
  }

  /** Null if the reason calls for nothing in particular. */
  @Nullable String about(@Nullable AutoscalerReason reason) {
    if (reason == null) {
      return null;
    }
    return switch (reason) {
      case METRIC_UNAVAILABLE ->
          pick(
              "Check the metrics adapter or KEDA: `kubectl get apiservice | grep metrics` and its log.",
              "Check that the alarm's metric is still published.",
              "Check the autoscaler's source of metrics.");
      case SUSPENDED ->
          pick(
              "Unpause the ScaledObject, or enable scale-up on the HPA. An HPA is off while its target has 0 replicas.",
              "Resume scaling, and enable the alarm's actions. `fleetwatch doctor` says which is off.",
              "Resume scaling.");
      case UPDATING -> "Scaling waits for an update. Let the update finish, or roll it back.";
      case STABILIZING, RATE_LIMITED ->
          pick(
              "Loosen behavior.scaleUp on the HPA.",
              "Shorten the policy's cooldown.",
              "Loosen the policy's limits on scaling up.");
      case CANNOT_SCALE ->
          "Find what refuses the autoscaler's change, such as an admission webhook or a missing target.";
      case AT_MAXIMUM -> raiseMaximum();
      case OTHER -> null;
    };
  }

  String findCause(boolean alarmFired) {
    return pick(
        "Then read `kubectl describe hpa`, and check that kube-controller-manager is running.",
        alarmFired
            ? "Then read the scaling activities, including those that did not scale."
            : "Then check the alarm's state, and that its action is this policy.",
        "Then check that the autoscaler is running and can read its metric.");
  }

  String decideSooner() {
    return pick(
        "Shorten behavior.scaleUp.stabilizationWindowSeconds, or scale on a metric that rises sooner.",
        "Shorten the alarm's period or evaluation count, or scale on a metric that rises sooner.",
        "Shorten the time that the policy waits, or scale on a metric that rises sooner.");
  }

  String findCapacity() {
    return switch (platform) {
      case KUBERNETES ->
          "Read `kubectl describe pod` for the pods that are not ready: look for missing GPUs or nodes, a quota, an image pull or a crash.";
      case SAGEMAKER ->
          "Read the endpoint's FailureReason and its log. Raise the quota, or use another instance type.";
      case ECS ->
          "Read the service's events, and why its tasks stopped. Check that the cluster has room for them.";
      case EC2 ->
          "Read the group's scaling activities. Raise the quota, or add instance types or zones.";
      case OTHER ->
          "Find why replicas do not start: a quota, a shortage of machines or a failing health check.";
    };
  }

  String raiseMaximum() {
    return pick(
        "Raise maxReplicas, or shed or reroute load.",
        "Raise the fleet's maximum capacity, or shed or reroute load.",
        "Raise the fleet's maximum, or shed or reroute load.");
  }

  String checkWake() {
    return pick(
        "Then check the ScaledObject with `kubectl describe scaledobject`: a plain HPA never wakes from zero.",
        "Then check the step policy that scales from zero, and its alarm. Target tracking never does.",
        "Then check that the autoscaler can scale from zero.");
  }

  private String pick(String kubernetes, String aws, String other) {
    return switch (platform) {
      case KUBERNETES -> kubernetes;
      case SAGEMAKER, ECS, EC2 -> aws;
      case OTHER -> other;
    };
  }
}
