package io.fleetwatch.simulator.aws;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.FleetSnapshot;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Answers for SageMaker, ECS, both Auto Scaling services and CloudWatch as fleets stand by a clock.
 *
 * @param fleets read at each call, so a test may change them
 */
public record SimulatedAws(Clock clock, List<? extends AccountFleet> fleets)
    implements Function<Call, Reply> {
  private static final int MOST_SERVICES = 10;

  @Override
  public Reply apply(Call call) {
    Instant now = clock.instant();
    SimulatedCloudWatch cloudWatch = new SimulatedCloudWatch(fleets, now);
    SimulatedTargets targets = new SimulatedTargets(fleets, now);
    SimulatedGroups groups = new SimulatedGroups(fleets, now);
    return switch (call.action()) {
      case "DescribeEndpoint" -> endpoint(call, now);
      case "DescribeInferenceComponent" -> component(call, now);
      case "DescribeServices" -> services(call, now);
      case "DescribeScalableTargets" -> targets.targets(call);
      case "DescribeScalingPolicies" -> targets.policies(call);
      case "DescribeAutoScalingGroups" -> groups.groups(call);
      case "DescribePolicies" -> groups.policies(call);
      case "DescribeScalingActivities" ->
          call.isJson() ? targets.activities(call) : groups.activities(call);
      case "DescribeAlarms" -> cloudWatch.alarms(call);
      case "DescribeAlarmHistory" -> cloudWatch.history(call);
      case "GetMetricData" -> cloudWatch.metricData(call);
      default -> call.error(400, "InvalidAction", "This action is not simulated");
    };
  }

  private Reply endpoint(Call call, Instant now) {
    return find("endpoint/" + call.text("EndpointName") + "/variant/" + SimulatedFleet.VARIANT, now)
        .map(
            fleet ->
                call.json(
                    Map.of(
                        "EndpointStatus",
                        status(fleet),
                        "ProductionVariants",
                        List.of(
                            Map.of(
                                "VariantName", SimulatedFleet.VARIANT,
                                "DesiredInstanceCount", fleet.desired(),
                                "CurrentInstanceCount", fleet.inService().size())))))
        .orElseGet(() -> call.error(400, "ValidationException", "Could not find endpoint"));
  }

  private Reply component(Call call, Instant now) {
    return find("inference-component/" + call.text("InferenceComponentName"), now)
        .map(
            fleet ->
                call.json(
                    Map.of(
                        "InferenceComponentStatus",
                        status(fleet),
                        "RuntimeConfig",
                        Map.of(
                            "DesiredCopyCount",
                            fleet.desired(),
                            "CurrentCopyCount",
                            fleet.inService().size()))))
        .orElseGet(
            () -> call.error(400, "ValidationException", "Could not find inference component"));
  }

  private Reply services(Call call, Instant now) {
    List<String> names = call.texts("services");
    if (names.size() > MOST_SERVICES) {
      return call.error(
          400, "InvalidParameterException", "service names can have at most 10 items");
    }
    List<Object> services = new ArrayList<>();
    for (String name : names) {
      find("service/" + call.text("cluster") + "/" + name, now)
          .ifPresent(
              fleet ->
                  services.add(
                      Map.of(
                          "serviceName",
                          name,
                          "status",
                          "ACTIVE",
                          "desiredCount",
                          fleet.desired(),
                          "runningCount",
                          fleet.inService().size())));
    }
    return call.json(Map.of("services", services));
  }

  private Optional<FleetSnapshot> find(String resource, Instant now) {
    return fleets.stream()
        .filter(f -> f.resource().equals(resource))
        .findFirst()
        .map(f -> f.at(now));
  }

  private static String status(FleetSnapshot fleet) {
    return fleet.updating() ? "Updating" : "InService";
  }
}
