package io.fleetwatch.producers.fleets.aws;

import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.PollBatches;
import io.fleetwatch.producers.fleets.aws.FleetApi.Logged;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Reads one fleet's past from what AWS keeps of it. */
final class AwsHistory {
  private static final Duration METRICS_KEPT = Duration.ofDays(15).minusMinutes(5);
  private static final Duration ACTIVITIES_KEPT = Duration.ofDays(42);
  private static final int MINUTE = 60;

  private final AwsFleetSettings settings;
  private final AwsClients aws;
  private final FleetId id;
  private final Instant from;
  private final Instant to;

  /** Whether it begins before the buckets of under a minute that CloudWatch still has. */
  private final boolean byMinute;

  private final List<String> caveats = new ArrayList<>();

  AwsHistory(AwsFleetSettings settings, AwsClients aws, Instant from, Instant to) {
    this.settings = settings;
    this.aws = aws;
    this.id = settings.idIn(aws.region());
    this.from = Collections.max(List.of(from, to.minus(METRICS_KEPT)));
    this.to = to;
    this.byMinute = from.isBefore(to.minus(MetricReader.FINE_RETENTION));
    if (this.from.isAfter(from)) {
      caveats.add(
          "CloudWatch keeps minutes for 15 days, so the history begins at "
              + this.from.truncatedTo(ChronoUnit.SECONDS)
              + ".");
    }
  }

  FleetHistory read() {
    FleetApi api = FleetApi.of(settings.resource(), aws);
    Descriptions round = new Descriptions(aws, () -> to);
    Integer desiredNow = api.counts(round).desired();
    Scaling scaling = Scaling.read(settings, api, round);
    List<Logged> logged = api.activities(from.minus(Duration.ofDays(1)));
    if (logged.stream()
        .map(Logged::activity)
        .noneMatch(a -> RebuiltCounts.setsCount(a) && a.getTime().isBefore(from))) {
      logged = api.activities(to.minus(ACTIVITIES_KEPT));
    }
    caveats.add("AWS keeps no history of policies, so today's policy is applied throughout.");
    caveats.add(
        "AWS keeps no history of counts. Desired counts are rebuilt from scaling activities, which miss a count that was set directly.");
    caveats.add(
        "The count in service is known only at the end of an activity, so capacity that was lost, or never came, can't be seen.");
    List<CapacityReport> capacity = capacity(new RebuiltCounts(logged, desiredNow), scaling);
    MetricReport metrics = metrics(scaling, scaling.policyAt(desiredNow));
    return new FleetHistory(
        id, capacity, List.of(metrics), List.of(activities(logged, scaling)), List.copyOf(caveats));
  }

  private List<CapacityReport> capacity(RebuiltCounts counts, Scaling scaling) {
    List<CapacityPoll> polls = counts.polls(from, to);
    long unknown = polls.stream().filter(poll -> poll.getDesired() == null).count();
    if (unknown > 0) {
      caveats.add(
          "The desired count is unknown for %d of %d minutes, %s. Load in those minutes is not judged."
              .formatted(
                  unknown,
                  Duration.between(from, to).toMinutes(),
                  counts.hasUnloggedChange()
                      ? "since it was changed without an activity"
                      : "before the first activity that AWS still has"));
    }
    Map<@Nullable Integer, FleetPolicy> policies = new HashMap<>();
    CapacityReport template =
        CapacityReport.newBuilder()
            .setFleet(id)
            .setPollIntervalSeconds((int) RebuiltCounts.STEP.toSeconds())
            .setReportsActivities(true)
            .setReportsMetrics(!MetricSeries.all(scaling).isEmpty())
            .build();
    return PollBatches.of(
        template,
        polls,
        poll ->
            policies.computeIfAbsent(
                poll.getDesired(), desired -> asRead(scaling.policyAt(desired))),
        to);
  }

  /** An alarm is allowed as many of the buckets that were read as it evaluates of its own. */
  private FleetPolicy asRead(FleetPolicy policy) {
    if (byMinute) {
      widen(
          policy.getAlarmPeriodSeconds(),
          policy.getAlarmEvaluationSeconds(),
          policy::setAlarmPeriodSeconds,
          policy::setAlarmEvaluationSeconds);
      for (ScaleOutRule rule : policy.getFurtherRules()) {
        widen(
            rule.getAlarmPeriodSeconds(),
            rule.getAlarmEvaluationSeconds(),
            rule::setAlarmPeriodSeconds,
            rule::setAlarmEvaluationSeconds);
      }
    }
    return policy;
  }

  private static void widen(
      @Nullable Integer period,
      @Nullable Integer evaluation,
      IntConsumer setPeriod,
      IntConsumer setEvaluation) {
    if (period != null && evaluation != null && period < MINUTE) {
      setPeriod.accept(MINUTE);
      setEvaluation.accept(evaluation / period * MINUTE);
    }
  }

  private MetricReport metrics(Scaling scaling, FleetPolicy policy) {
    List<MetricSeries> all = MetricSeries.all(scaling);
    if (scaling.loads().isEmpty() && settings.options().slo() == null) {
      caveats.add(
          "It has no scale-out alarm with a fixed threshold, no load and no slo, so nothing is judged.");
    }
    List<MetricPoint> points = new ArrayList<>();
    for (MetricSeries series : all) {
      kept(series).ifPresent(kept -> points.addAll(points(kept, policy)));
    }
    return MetricReport.newBuilder()
        .setFleet(id)
        .setObservedAt(to)
        .setPoints(points)
        .setCompleteThrough(to)
        .build();
  }

  private Optional<MetricSeries> kept(MetricSeries series) {
    if (!byMinute || series.query().periodSeconds() >= MINUTE) {
      return Optional.of(series);
    }
    Optional<MetricQuery> coarse = series.query().byMinute();
    caveats.add(
        "CloudWatch keeps buckets of under a minute for 3 hours, so %s is %s."
            .formatted(
                series.query().name(),
                coarse.isPresent()
                    ? "read by the minute, and lags are rougher and limits longer than when watching"
                    : "left out"));
    return coarse.map(query -> new MetricSeries(series.signal(), series.rule(), query));
  }

  private List<MetricPoint> points(MetricSeries series, FleetPolicy policy) {
    var request = new MetricReader.Request(series, from, to);
    new MetricReader(aws, billed -> {}).read(List.of(request), to);
    RuntimeException failure = request.failure();
    if (failure != null) {
      throw failure;
    }
    if (request.isEmpty()) {
      caveats.add(
          series.query().name() + " has no point in this time, so nothing is judged by it.");
    }
    return request.points(policy, to);
  }

  private ActivityReport activities(List<Logged> logged, Scaling scaling) {
    return ActivityReport.newBuilder()
        .setFleet(id)
        .setObservedAt(to)
        .setActivities(
            logged.stream()
                .map(Logged::activity)
                .filter(a -> !a.getTime().isBefore(from) && a.getTime().isBefore(to))
                .distinct()
                .sorted(Comparator.comparing(Activity::getTime))
                .toList())
        .setAlarmTransitions(
            scaling.followed().stream()
                .flatMap(alarm -> new AlarmHistory(aws).transitions(alarm.name(), from).stream())
                .toList())
        .setCompleteThrough(to)
        .build();
  }
}
