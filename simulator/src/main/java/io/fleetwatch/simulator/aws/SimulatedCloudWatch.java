package io.fleetwatch.simulator.aws;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.FleetSnapshot;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** CloudWatch's answers at one moment. */
record SimulatedCloudWatch(List<? extends AccountFleet> fleets, Instant now) {
  /** Far fewer than AWS's, so that a short backfill already needs several pages. */
  private static final int POINTS_PER_PAGE = 100;

  private static final int MOST_PAGES = 10;
  private static final int MOST_ALARM_NAMES = 100;
  private static final Duration FINE_RETENTION = Duration.ofHours(3);
  private static final Duration MINUTE_RETENTION = Duration.ofDays(15);

  Reply alarms(Call call) {
    List<String> names = call.texts("AlarmNames");
    if (names.size() > MOST_ALARM_NAMES) {
      return call.error(400, "ValidationError", "AlarmNames may have at most 100 members");
    }
    List<Object> alarms = new ArrayList<>();
    for (AccountFleet fleet : fleets) {
      FleetSnapshot state = fleet.at(now);
      state.policies().stream()
          .map(ScalingPolicy::alarm)
          .filter(alarm -> names.contains(alarm.name()))
          .forEach(alarm -> alarms.add(alarm(fleet, alarm, state)));
    }
    return call.xml(QueryXml.of(Map.of("MetricAlarms", alarms)));
  }

  Reply history(Call call) {
    Instant since = Instant.parse(call.text("StartDate"));
    List<?> items =
        fleets.stream()
            .flatMap(fleet -> fleet.at(now).transitions().stream())
            .filter(
                move -> move.alarm().equals(call.text("AlarmName")) && !move.time().isBefore(since))
            .map(SimulatedCloudWatch::historyItem)
            .toList();
    return call.xml(QueryXml.of(Map.of("AlarmHistoryItems", items)));
  }

  /** Buckets align to the start time and come newest first, as on AWS. */
  Reply metricData(Call call) {
    Instant start = Instant.parse(call.text("StartTime"));
    Instant end = Instant.parse(call.text("EndTime"));
    int perPage =
        Math.max(POINTS_PER_PAGE, (int) Duration.between(start, end).toMinutes() / MOST_PAGES);
    List<Object> results = new ArrayList<>();
    boolean anyPartial = false;
    for (int i = 1; call.input().has("MetricDataQueries.member." + i + ".Id"); i++) {
      String query = "MetricDataQueries.member." + i;
      NavigableMap<Instant, Double> points = points(call, query + ".MetricStat", start, end);
      List<Instant> page =
          points.descendingKeySet().stream().skip(call.offset()).limit(perPage).toList();
      boolean partial = points.size() > call.offset() + perPage;
      anyPartial |= partial;
      results.add(
          Map.of(
              "Id",
              call.text(query + ".Id"),
              "StatusCode",
              partial ? "PartialData" : "Complete",
              "Timestamps",
              page,
              "Values",
              page.stream().map(points::get).toList()));
    }
    String next = anyPartial ? QueryXml.of(Map.of("NextToken", call.offset() + perPage)) : "";
    return call.xml(QueryXml.of(Map.of("MetricDataResults", results)) + next);
  }

  /** A call that starts before its period's retention gets no points, and no error. */
  private NavigableMap<Instant, Double> points(Call call, String stat, Instant start, Instant end) {
    int period = call.input().path(stat + ".Period").asInt(60);
    String metric = call.text(stat + ".Metric.MetricName");
    String owner = call.text(stat + ".Metric.Dimensions.member.1.Value");
    NavigableMap<Instant, Double> points = new TreeMap<>();
    for (AccountFleet fleet : fleets) {
      if (fleet.name().equals(owner)
          && !start.isBefore(now.minus(period < 60 ? FINE_RETENTION : MINUTE_RETENTION))) {
        for (Instant t = start; t.isBefore(end) && t.isBefore(now); t = t.plusSeconds(period)) {
          points.put(t, fleet.metric(metric, t, now));
        }
      }
    }
    points.values().removeIf(value -> value.isNaN());
    return points;
  }

  private static Map<String, ?> historyItem(Transition move) {
    String data =
        "{\"oldState\":{\"stateValue\":\"%s\"},\"newState\":{\"stateValue\":\"%s\"}}"
            .formatted(state(!move.firing()), state(move.firing()));
    return Map.of("AlarmName", move.alarm(), "Timestamp", move.time(), "HistoryData", data);
  }

  private static Map<String, ?> alarm(AccountFleet fleet, Alarm alarm, FleetSnapshot state) {
    Transition latest =
        state.transitions().stream()
            .filter(move -> move.alarm().equals(alarm.name()))
            .max(Comparator.comparing(Transition::time))
            .orElse(new Transition(alarm.name(), Instant.EPOCH, false));
    Map<String, Object> xml = new HashMap<>(subject(fleet));
    xml.put("AlarmName", alarm.name());
    xml.put("MetricName", alarm.metric());
    xml.put("Statistic", alarm.statistic());
    xml.put("Period", alarm.periodSeconds());
    xml.put("EvaluationPeriods", alarm.evaluationPeriods());
    xml.put("DatapointsToAlarm", alarm.datapoints());
    xml.put("Threshold", alarm.threshold());
    xml.put("ComparisonOperator", "GreaterThanThreshold");
    xml.put("ActionsEnabled", alarm.actionsEnabled());
    xml.put("StateValue", state(latest.firing()));
    xml.put("StateUpdatedTimestamp", latest.time());
    return xml;
  }

  /** The namespace and dimensions of a fleet's metrics, with its own name first. */
  private static Map<String, ?> subject(AccountFleet fleet) {
    String[] id = fleet.resource().split("/", -1);
    return switch (id[0]) {
      case "endpoint" ->
          subject(
              "AWS/SageMaker", dimension("EndpointName", id[1]), dimension("VariantName", id[3]));
      case "inference-component" ->
          subject("AWS/SageMaker", dimension("InferenceComponentName", id[1]));
      case "service" ->
          subject("AWS/ECS", dimension("ServiceName", id[2]), dimension("ClusterName", id[1]));
      default -> subject("AWS/EC2", dimension("AutoScalingGroupName", id[1]));
    };
  }

  private static Map<String, ?> subject(String namespace, Map<?, ?>... dimensions) {
    return Map.of("Namespace", namespace, "Dimensions", List.of(dimensions));
  }

  private static Map<String, String> dimension(String name, String value) {
    return Map.of("Name", name, "Value", value);
  }

  private static String state(boolean firing) {
    return firing ? "ALARM" : "OK";
  }
}
