package io.fleetwatch.simulator.aws;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.FleetSnapshot;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Logged;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** EC2 Auto Scaling's answers at one moment. */
record SimulatedGroups(List<? extends AccountFleet> fleets, Instant now) {
  Reply groups(Call call) {
    List<String> only = call.texts("AutoScalingGroupNames");
    List<?> groups =
        fleets.stream()
            .filter(fleet -> fleet.isGroup() && (only.isEmpty() || only.contains(fleet.name())))
            .map(this::group)
            .toList();
    return call.xml(QueryXml.of(Map.of("AutoScalingGroups", groups)));
  }

  Reply policies(Call call) {
    List<?> policies =
        named(call)
            .flatMap(fleet -> fleet.policies().stream())
            .map(SimulatedGroups::policy)
            .toList();
    return call.xml(QueryXml.of(Map.of("ScalingPolicies", policies)));
  }

  Reply activities(Call call) {
    List<?> activities =
        named(call)
            .flatMap(fleet -> fleet.activities().stream())
            .map(SimulatedGroups::activity)
            .toList();
    return call.xml(QueryXml.of(Map.of("Activities", activities)));
  }

  private Stream<FleetSnapshot> named(Call call) {
    return fleets.stream()
        .filter(fleet -> fleet.isGroup() && fleet.name().equals(call.text("AutoScalingGroupName")))
        .map(fleet -> fleet.at(now));
  }

  private Map<String, ?> group(AccountFleet fleet) {
    FleetSnapshot state = fleet.at(now);
    return Map.of(
        "AutoScalingGroupName", fleet.name(),
        "MinSize", state.min(),
        "MaxSize", state.max(),
        "DesiredCapacity", state.desired(),
        "Instances",
            state.inService().stream()
                .map(id -> Map.of("InstanceId", id, "LifecycleState", "InService"))
                .toList(),
        "SuspendedProcesses",
            state.suspended() ? List.of(Map.of("ProcessName", "AlarmNotification")) : List.of());
  }

  private static Map<String, ?> policy(ScalingPolicy policy) {
    return Map.of(
        "PolicyName", policy.name(),
        "PolicyType", policy.steps().isEmpty() ? "TargetTrackingScaling" : "StepScaling",
        "StepAdjustments", SimulatedTargets.steps(policy),
        "Alarms", List.of(Map.of("AlarmName", policy.alarm().name())));
  }

  private static Map<String, ?> activity(Logged row) {
    Map<String, Object> xml = new HashMap<>();
    xml.put("ActivityId", row.id());
    xml.put("StartTime", row.start());
    xml.put("Description", row.description());
    xml.put("Cause", row.cause());
    xml.put("StatusCode", row.status());
    if (row.end() != null) {
      xml.put("EndTime", row.end());
    }
    if (!row.message().isEmpty()) {
      xml.put("StatusMessage", row.message());
    }
    return xml;
  }
}
