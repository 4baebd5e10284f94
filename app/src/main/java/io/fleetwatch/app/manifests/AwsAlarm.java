package io.fleetwatch.app.manifests;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.config.Section;
import io.fleetwatch.streams.policies.ModelledAws.Watch;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A CloudWatch alarm, as {@code put-metric-alarm} takes it or {@code describe-alarms} gives it. */
record AwsAlarm(Watch watch, @Nullable String metric) {
  static AwsAlarm read(Section alarm) {
    PolicyFormat.passOver(
        alarm,
        "AlarmName AlarmArn AlarmDescription AlarmConfigurationUpdatedTimestamp AlarmActions Tags"
            + " StateValue StateReason StateReasonData StateUpdatedTimestamp"
            + " StateTransitionedTimestamp Namespace Dimensions Statistic Unit");
    Stream.of("OKActions", "InsufficientDataActions")
        .filter(
            key ->
                alarm.json(key).filter(a -> a.toString().contains(":scalingPolicy:")).isPresent())
        .forEach(key -> PolicyFormat.refuse(alarm, key));
    PolicyFormat.require(alarm, "Threshold ComparisonOperator Period EvaluationPeriods");
    PolicyFormat.oneOf(alarm, "ActionsEnabled", "true");
    PolicyFormat.oneOf(alarm, "TreatMissingData", "missing", "ignore");
    String operator =
        PolicyFormat.oneOf(
            alarm,
            "ComparisonOperator",
            "GreaterThanThreshold",
            "GreaterThanOrEqualToThreshold",
            "LessThanThreshold",
            "LessThanOrEqualToThreshold");
    int periods = alarm.integer("EvaluationPeriods", 1, 10_000).orElse(1);
    return new AwsAlarm(
        new Watch(
            alarm.number("Threshold", 0, Double.MAX_VALUE).orElse(1.0),
            operator.startsWith("Greater"),
            operator.contains("Equal"),
            PolicyFormat.seconds(alarm, "Period", 10, 86_400, Duration.ofMinutes(1)),
            periods,
            alarm.integer("DatapointsToAlarm", 1, periods).orElse(periods)),
        alarm.string("MetricName").orElse(null));
  }

  static boolean isHigh(JsonNode alarm) {
    return alarm.path("ComparisonOperator").asText().startsWith("Greater");
  }
}
