package io.fleetwatch.simulator.aws;

import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Curve;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** CloudWatch's answers about scripted fleets at one moment, in the Query protocol's XML. */
record SimulatedCloudWatch(List<SimulatedFleet> fleets, Instant now) {
  /** Far fewer than AWS's, so that a short backfill already needs several pages. */
  private static final int POINTS_PER_PAGE = 100;

  private static final Curve NO_DATA = bucket -> Double.NaN;

  Reply alarms(Call call) {
    String alarms =
        fleets.stream()
            .filter(fleet -> fleet.alarm().equals(call.text("AlarmNames.member.1")))
            .map(SimulatedCloudWatch::alarm)
            .collect(Collectors.joining());
    return call.xml("<MetricAlarms>" + alarms + "</MetricAlarms>");
  }

  /** An alarm fires a second before its policy asks, and clears when the capacity arrives. */
  Reply history(Call call) {
    Instant since = Instant.parse(call.text("StartDate"));
    StringBuilder items = new StringBuilder();
    for (SimulatedFleet fleet : fleets) {
      if (fleet.alarm().equals(call.text("AlarmName"))) {
        for (Change change : fleet.askedBy(now)) {
          items.append(transition(fleet, since, change.available(), "ALARM", "OK"));
          items.append(transition(fleet, since, change.asked().minusSeconds(1), "OK", "ALARM"));
        }
      }
    }
    return call.xml("<AlarmHistoryItems>" + items + "</AlarmHistoryItems>");
  }

  /** Buckets align to the start time and come newest first, as on AWS. */
  Reply metricData(Call call) {
    Instant start = Instant.parse(call.text("StartTime"));
    Instant end = Instant.parse(call.text("EndTime"));
    StringBuilder results = new StringBuilder();
    boolean anyPartial = false;
    for (int i = 1; call.input().has("MetricDataQueries.member." + i + ".Id"); i++) {
      String query = "MetricDataQueries.member." + i;
      Curve curve = curve(call, query + ".MetricStat.Metric");
      int period = call.input().path(query + ".MetricStat.Period").asInt(60);
      List<Instant> buckets = new ArrayList<>();
      for (Instant t = start; t.isBefore(end) && t.isBefore(now); t = t.plusSeconds(period)) {
        if (!Double.isNaN(curve.at(t))) {
          buckets.add(0, t);
        }
      }
      List<Instant> page = buckets.stream().skip(call.offset()).limit(POINTS_PER_PAGE).toList();
      boolean partial = buckets.size() > call.offset() + POINTS_PER_PAGE;
      anyPartial |= partial;
      results.append(
          """
          <member><Id>%s</Id><StatusCode>%s</StatusCode>
          <Timestamps>%s</Timestamps><Values>%s</Values></member>
          """
              .formatted(
                  call.text(query + ".Id"),
                  partial ? "PartialData" : "Complete",
                  members(page),
                  members(page.stream().map(curve::at).toList())));
    }
    String next =
        anyPartial ? "<NextToken>" + (call.offset() + POINTS_PER_PAGE) + "</NextToken>" : "";
    return call.xml("<MetricDataResults>" + results + "</MetricDataResults>" + next);
  }

  private Curve curve(Call call, String metric) {
    return fleets.stream()
        .filter(fleet -> fleet.endpoint().equals(call.text(metric + ".Dimensions.member.1.Value")))
        .map(fleet -> fleet.metrics().get(call.text(metric + ".MetricName")))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(NO_DATA);
  }

  private String transition(
      SimulatedFleet fleet, Instant since, Instant at, String from, String to) {
    return at.isBefore(since) || at.isAfter(now)
        ? ""
        : """
        <member><AlarmName>%s</AlarmName><Timestamp>%s</Timestamp>
        <HistoryData>{"oldState":{"stateValue":"%s"},"newState":{"stateValue":"%s"}}</HistoryData>
        </member>
        """
            .formatted(fleet.alarm(), at, from, to);
  }

  private static String alarm(SimulatedFleet fleet) {
    SimulatedFleet.Policy policy = fleet.policy();
    return """
    <member><AlarmName>%s</AlarmName><Namespace>AWS/SageMaker</Namespace>
    <MetricName>%s</MetricName><Statistic>Average</Statistic><Period>%s</Period>
    <EvaluationPeriods>%s</EvaluationPeriods><Threshold>%s</Threshold>
    <ComparisonOperator>GreaterThanThreshold</ComparisonOperator><Dimensions>
    <member><Name>EndpointName</Name><Value>%s</Value></member>
    <member><Name>VariantName</Name><Value>%s</Value></member></Dimensions></member>
    """
        .formatted(
            fleet.alarm(),
            policy.metric(),
            policy.periodSeconds(),
            policy.evaluationPeriods(),
            policy.threshold(),
            fleet.endpoint(),
            SimulatedFleet.VARIANT);
  }

  private static String members(List<?> values) {
    return values.stream().map(v -> "<member>" + v + "</member>").collect(Collectors.joining());
  }
}
