package io.fleetwatch.simulator.aws;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.FleetSnapshot;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Logged;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Step;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Application Auto Scaling's answers at one moment. */
record SimulatedTargets(List<? extends AccountFleet> fleets, Instant now) {
  private static final int ACTIVITIES_PER_PAGE = 50;

  Reply targets(Call call) {
    List<String> only = call.texts("ResourceIds");
    List<?> targets =
        fleets.stream()
            .filter(
                fleet ->
                    !fleet.isGroup() && dimension(fleet).startsWith(call.text("ServiceNamespace")))
            .filter(fleet -> only.isEmpty() || only.contains(fleet.resource()))
            .map(this::target)
            .toList();
    return call.json(Map.of("ScalableTargets", targets));
  }

  Reply policies(Call call) {
    List<?> policies =
        named(call)
            .flatMap(fleet -> fleet.policies().stream())
            .map(SimulatedTargets::policy)
            .toList();
    return call.json(Map.of("ScalingPolicies", policies));
  }

  Reply activities(Call call) {
    boolean all = call.input().path("IncludeNotScaledActivities").asBoolean();
    List<Logged> rows =
        named(call)
            .flatMap(fleet -> fleet.activities().stream())
            .filter(row -> all || !row.status().equals(Logged.NOT_SCALED))
            .toList();
    int end = Math.min(rows.size(), call.offset() + ACTIVITIES_PER_PAGE);
    Map<String, Object> page = new HashMap<>();
    page.put(
        "ScalingActivities",
        rows.subList(call.offset(), end).stream().map(SimulatedTargets::activity).toList());
    // As AWS has been seen to, it gives no next page to a caller that sets a page size.
    if (end < rows.size() && !call.input().has("MaxResults")) {
      page.put("NextToken", Integer.toString(end));
    }
    return call.json(page);
  }

  private Stream<FleetSnapshot> named(Call call) {
    return fleets.stream()
        .filter(f -> f.resource().equals(call.text("ResourceId")))
        .map(f -> f.at(now));
  }

  private Map<String, ?> target(AccountFleet fleet) {
    FleetSnapshot state = fleet.at(now);
    return Map.of(
        "ResourceId", fleet.resource(),
        "ScalableDimension", dimension(fleet),
        "MinCapacity", state.min(),
        "MaxCapacity", state.max(),
        "SuspendedState", Map.of("DynamicScalingOutSuspended", state.suspended()));
  }

  private static String dimension(AccountFleet fleet) {
    return switch (fleet.resource().substring(0, fleet.resource().indexOf('/'))) {
      case "endpoint" -> "sagemaker:variant:DesiredInstanceCount";
      case "inference-component" -> "sagemaker:inference-component:DesiredCopyCount";
      default -> "ecs:service:DesiredCount";
    };
  }

  private static Map<String, ?> policy(ScalingPolicy policy) {
    Map<String, Object> json = new HashMap<>();
    json.put("PolicyName", policy.name());
    json.put("Alarms", List.of(Map.of("AlarmName", policy.alarm().name())));
    if (policy.steps().isEmpty()) {
      json.put("PolicyType", "TargetTrackingScaling");
      json.put(
          "TargetTrackingScalingPolicyConfiguration",
          Map.of(
              "TargetValue",
              policy.alarm().threshold(),
              "ScaleOutCooldown",
              policy.cooldownSeconds()));
    } else {
      json.put("PolicyType", "StepScaling");
      json.put(
          "StepScalingPolicyConfiguration",
          Map.of(
              "AdjustmentType",
              "ChangeInCapacity",
              "Cooldown",
              policy.cooldownSeconds(),
              "StepAdjustments",
              steps(policy)));
    }
    return json;
  }

  /** A policy's steps under the names that both Auto Scaling services use. */
  static List<Map<String, Number>> steps(ScalingPolicy policy) {
    List<Map<String, Number>> steps = new ArrayList<>();
    for (Step step : policy.steps()) {
      if (!steps.isEmpty()) {
        steps.get(steps.size() - 1).put("MetricIntervalUpperBound", step.from());
      }
      steps.add(
          new HashMap<>(
              Map.of(
                  "MetricIntervalLowerBound",
                  step.from(),
                  "ScalingAdjustment",
                  step.adjustment())));
    }
    return steps;
  }

  private static Map<String, ?> activity(Logged row) {
    Map<String, Object> json = new HashMap<>();
    json.put("ActivityId", row.id());
    json.put("StartTime", BigDecimal.valueOf(row.start().toEpochMilli(), 3));
    json.put("Description", row.description());
    json.put("Cause", row.cause());
    json.put("StatusCode", row.status());
    if (row.end() != null) {
      json.put("EndTime", BigDecimal.valueOf(row.end().toEpochMilli(), 3));
    }
    if (row.status().equals(Logged.NOT_SCALED)) {
      json.put("StatusCode", "Failed");
      json.put("NotScaledReasons", List.of(Map.of("Code", row.message())));
    }
    return json;
  }
}
