package io.fleetwatch.producers.fleets.aws;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.MetricStat;

/**
 * How to ask CloudWatch for one signal.
 *
 * @param name differs between signals whose values can't be compared
 * @param parts one metric, or metric math with its inputs; exactly one part returns data
 */
record MetricQuery(String name, List<MetricDataQuery> parts, int periodSeconds, double scale) {
  private static final int MINUTE = 60;

  static MetricQuery of(CloudWatchMetric metric) {
    List<Dimension> dimensions =
        metric.dimensions().entrySet().stream()
            .sorted(Map.Entry.comparingByKey())
            .map(d -> Dimension.builder().name(d.getKey()).value(d.getValue()).build())
            .toList();
    return single(
        MetricStat.builder()
            .metric(
                m ->
                    m.namespace(metric.namespace())
                        .metricName(metric.name())
                        .dimensions(dimensions))
            .stat(metric.statistic())
            .period((int) metric.period().toSeconds())
            .build(),
        metric.scale());
  }

  /** What an alarm compares with its threshold, if that is one series of known period. */
  static Optional<MetricQuery> of(MetricAlarm alarm) {
    if (!alarm.metrics().isEmpty()) {
      return math(alarm.metrics());
    }
    if (alarm.metricName() == null || alarm.period() == null) {
      return Optional.empty();
    }
    return Optional.of(
        single(
            MetricStat.builder()
                .metric(
                    m ->
                        m.namespace(alarm.namespace())
                            .metricName(alarm.metricName())
                            .dimensions(alarm.dimensions()))
                .stat(
                    alarm.statistic() == null
                        ? alarm.extendedStatistic()
                        : alarm.statisticAsString())
                .period(alarm.period())
                .unit(alarm.unitAsString())
                .build(),
            1));
  }

  /** The signal upside down, which rises when this one falls. */
  MetricQuery negated() {
    return new MetricQuery("minus " + name, parts, periodSeconds, -scale);
  }

  boolean isMath() {
    return parts.size() > 1 || parts.get(0).expression() != null;
  }

  /** Whether it adds up samples, so that a bucket is too low until all of them have arrived. */
  boolean sums() {
    return parts.stream()
        .anyMatch(
            part ->
                part.metricStat() != null
                    && Set.of("Sum", "SampleCount").contains(part.metricStat().stat()));
  }

  /**
   * The signal in buckets of at least a minute, which CloudWatch keeps for longer, and in the same
   * unit. There is none for metric math on finer sums, whose unit would change in an unknown way.
   */
  Optional<MetricQuery> byMinute() {
    if (periodSeconds >= MINUTE) {
      return Optional.of(this);
    }
    if (isMath() && sums()) {
      return Optional.empty();
    }
    List<MetricDataQuery> coarse = parts.stream().map(MetricQuery::byMinute).toList();
    return Optional.of(
        new MetricQuery(name, coarse, MINUTE, sums() ? scale * periodSeconds / MINUTE : scale));
  }

  /** The part whose values are the signal. */
  MetricDataQuery result() {
    return parts.stream().filter(MetricQuery::returnsData).findFirst().orElseThrow();
  }

  private static MetricQuery single(MetricStat stat, double scale) {
    MetricDataQuery part =
        MetricDataQuery.builder().id("m").metricStat(stat).returnData(true).build();
    return new MetricQuery(nameOf(stat), List.of(part), stat.period(), scale);
  }

  private static Optional<MetricQuery> math(List<MetricDataQuery> parts) {
    List<MetricDataQuery> results = parts.stream().filter(MetricQuery::returnsData).toList();
    int longest = parts.stream().mapToInt(MetricQuery::periodOf).max().orElse(0);
    if (results.size() != 1 || longest == 0) {
      return Optional.empty();
    }
    MetricDataQuery result = results.get(0);
    int period = periodOf(result) > 0 ? periodOf(result) : longest;
    if (result.metricStat() != null) {
      return Optional.of(new MetricQuery(nameOf(result.metricStat()), List.of(result), period, 1));
    }
    // An expression such as "m1 / m2" says nothing without its inputs.
    List<String> inputs =
        parts.stream()
            .filter(part -> part.metricStat() != null)
            .map(part -> part.id() + " = " + nameOf(part.metricStat()))
            .sorted()
            .toList();
    String name =
        result.expression() + (inputs.isEmpty() ? "" : " where " + String.join(", ", inputs));
    return Optional.of(new MetricQuery(name, parts, period, 1));
  }

  private static MetricDataQuery byMinute(MetricDataQuery part) {
    int period = Math.max(MINUTE, periodOf(part));
    return part.metricStat() == null
        ? part.toBuilder().period(period).build()
        : part.toBuilder().metricStat(part.metricStat().toBuilder().period(period).build()).build();
  }

  private static String nameOf(MetricStat stat) {
    return "%s (%s, %s s)".formatted(stat.metric().metricName(), stat.stat(), stat.period());
  }

  private static int periodOf(MetricDataQuery part) {
    return Objects.requireNonNullElse(
        part.metricStat() == null ? part.period() : part.metricStat().period(), 0);
  }

  private static boolean returnsData(MetricDataQuery part) {
    return !Boolean.FALSE.equals(part.returnData());
  }
}
