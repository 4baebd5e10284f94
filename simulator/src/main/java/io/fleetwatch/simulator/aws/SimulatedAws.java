package io.fleetwatch.simulator.aws;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Answers for SageMaker, Application Auto Scaling and CloudWatch as scripted fleets stand by a
 * clock.
 *
 * @param fleets read at each call, so a test may change them
 */
public record SimulatedAws(Clock clock, List<SimulatedFleet> fleets)
    implements Function<Call, Reply> {
  private static final String DIMENSION = "sagemaker:variant:DesiredInstanceCount";
  private static final int ACTIVITIES_PER_PAGE = 50;

  @Override
  public Reply apply(Call call) {
    Instant now = clock.instant();
    SimulatedCloudWatch cloudWatch = new SimulatedCloudWatch(fleets, now);
    return switch (call.action()) {
      case "DescribeEndpoint" -> endpoint(call, now);
      case "DescribeScalableTargets" -> targets(call);
      case "DescribeScalingPolicies" -> policies(call);
      case "DescribeScalingActivities" -> activities(call, now);
      case "DescribeAlarms" -> cloudWatch.alarms(call);
      case "DescribeAlarmHistory" -> cloudWatch.history(call);
      case "GetMetricData" -> cloudWatch.metricData(call);
      default -> call.error(400, "InvalidAction", "This action is not simulated");
    };
  }

  private Reply endpoint(Call call, Instant now) {
    return fleets.stream()
        .filter(fleet -> fleet.endpoint().equals(call.text("EndpointName")))
        .findFirst()
        .map(
            fleet ->
                Map.of(
                    "VariantName", SimulatedFleet.VARIANT,
                    "DesiredInstanceCount", fleet.desired(now),
                    "CurrentInstanceCount", fleet.current(now)))
        .map(variant -> call.json(Map.of("ProductionVariants", List.of(variant))))
        .orElseGet(() -> call.error(400, "ValidationException", "Could not find endpoint"));
  }

  private Reply targets(Call call) {
    String only = call.input().at("/ResourceIds/0").asText("");
    List<?> targets =
        fleets.stream()
            .filter(fleet -> only.isEmpty() || fleet.resource().equals(only))
            .map(
                fleet ->
                    Map.of(
                        "ResourceId",
                        fleet.resource(),
                        "ScalableDimension",
                        DIMENSION,
                        "MinCapacity",
                        1,
                        "MaxCapacity",
                        SimulatedFleet.MAX_CAPACITY))
            .toList();
    return call.json(Map.of("ScalableTargets", targets));
  }

  private Reply policies(Call call) {
    List<?> policies =
        named(call).stream()
            .map(
                fleet ->
                    Map.of(
                        "PolicyName", fleet.policy().name(),
                        "PolicyType", "TargetTrackingScaling",
                        "Alarms", List.of(Map.of("AlarmName", fleet.alarm()))))
            .toList();
    return call.json(Map.of("ScalingPolicies", policies));
  }

  private Reply activities(Call call, Instant now) {
    List<?> all =
        named(call).stream()
            .flatMap(fleet -> fleet.askedBy(now).stream().map(c -> activity(fleet, c, now)))
            .toList();
    int end = Math.min(all.size(), call.offset() + ACTIVITIES_PER_PAGE);
    Map<String, Object> page = new HashMap<>();
    page.put("ScalingActivities", all.subList(call.offset(), end));
    // As AWS has been seen to, it gives no next page to a caller that sets a page size.
    if (end < all.size() && !call.input().has("MaxResults")) {
      page.put("NextToken", Integer.toString(end));
    }
    return call.json(page);
  }

  private Optional<SimulatedFleet> named(Call call) {
    return fleets.stream().filter(f -> f.resource().equals(call.text("ResourceId"))).findFirst();
  }

  private static Map<String, ?> activity(SimulatedFleet fleet, Change change, Instant now) {
    long millis = change.asked().toEpochMilli();
    return Map.of(
        "ActivityId",
        fleet.endpoint() + "-" + millis,
        "StartTime",
        BigDecimal.valueOf(millis, 3),
        "Description",
        "Setting desired instance count to " + change.desired() + ".",
        "Cause",
        "monitor alarm %s in state ALARM triggered policy %s"
            .formatted(fleet.alarm(), fleet.policy().name()),
        "StatusCode",
        change.available().isAfter(now) ? "InProgress" : "Successful");
  }
}
