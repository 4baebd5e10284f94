package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** The AWS source: counts every 10 s, activities every 30 s, and metrics every minute. */
final class AwsPollerModel implements PollerModel {
  private static final int POLL_INTERVAL = 10;
  private static final int ACTIVITY_INTERVAL = 30;
  private static final int METRIC_INTERVAL = 60;
  private static final int METRIC_LATENESS = 600;
  private static final int LONGEST_FILLING = 120;

  private final FleetId id;
  private final AwsScalerModel scaler;
  private final ReplicaPool pool;
  private final List<AlarmModel> alarms;
  private final FleetPolicy policy;
  private final @Nullable CloudWatchSeries latency;
  private final int phase;
  private final Map<List<?>, MetricPoint> sent = new HashMap<>();
  private final Map<AlarmModel, Integer> transitionsSent = new HashMap<>();
  private int activitiesSent;
  private int lastDesired;
  private int metricsFrom;

  AwsPollerModel(FleetPlan plan, DayLog log, AwsScalerModel scaler, ReplicaPool pool, int from) {
    this.id = plan.id();
    this.scaler = scaler;
    this.pool = pool;
    alarms = scaler.alarms().all();
    alarms.forEach(alarm -> transitionsSent.put(alarm, alarm.transitions().size()));
    activitiesSent = scaler.activities().size();
    metricsFrom = from;
    Dice dice = plan.dice("poller");
    phase = dice.between(0, METRIC_INTERVAL - 1);
    latency =
        plan.watchesLatency()
            ? new CloudWatchSeries(
                60, dice.between(20, 120), false, dice, (start, end) -> log.latency(end - 1))
            : null;
    ScaleOutRule main = alarms.get(0).rule();
    policy =
        plan.policy()
            .setName(main.getPolicy())
            .setMinCapacity(plan.min())
            .setThresholdInclusive(main.getThresholdInclusive())
            .setAlarmEvaluationSeconds(main.getAlarmEvaluationSeconds())
            .setAlarmPeriodSeconds(main.getAlarmPeriodSeconds())
            .setAlarmDatapoints(main.getAlarmDatapoints())
            .setCooldownSeconds(scaler.cooldown() == 0 ? null : scaler.cooldown())
            .setFurtherRules(alarms.stream().skip(1).map(AlarmModel::rule).toList())
            .build();
  }

  @Override
  public void poll(int second, Consumer<SpecificRecord> send) {
    if (latency != null) {
      latency.advanceTo(second);
    }
    Instant now = FleetDay.time(second);
    boolean hurried = false;
    if ((second + phase) % POLL_INTERVAL == 0) {
      CapacityPoll poll = new CapacityPoll(now, pool.desired(), pool.inService());
      poll.setReason(scaler.reason(second));
      if (policy.getPlatform() != Platform.SAGEMAKER) {
        poll.setUpdated(Math.max(0, pool.desired() - (pool.replicas() - pool.updated())));
      }
      send.accept(new CapacityReport(id, List.of(poll), policy, POLL_INTERVAL, true, true, now));
      hurried = pool.desired() != lastDesired;
      lastDesired = pool.desired();
    }
    if (hurried || (second + phase) % ACTIVITY_INTERVAL == 3) {
      send.accept(new ActivityReport(id, now, activities(), transitions(), now.minusSeconds(60)));
    }
    if ((second + phase) % METRIC_INTERVAL == 7) {
      send.accept(metrics(second));
    }
  }

  /** The newest state of each that has changed. */
  private List<Activity> activities() {
    Map<String, Activity> changed = new LinkedHashMap<>();
    for (; activitiesSent < scaler.activities().size(); activitiesSent++) {
      Activity state = scaler.activities().get(activitiesSent);
      changed.put(state.getActivityId(), state);
    }
    return List.copyOf(changed.values());
  }

  private List<AlarmTransition> transitions() {
    List<AlarmTransition> fresh = new ArrayList<>();
    for (AlarmModel alarm : alarms) {
      List<AlarmTransition> all = alarm.transitions();
      fresh.addAll(all.subList(transitionsSent.getOrDefault(alarm, 0), all.size()));
      transitionsSent.put(alarm, all.size());
    }
    return fresh;
  }

  private MetricReport metrics(int second) {
    List<MetricPoint> points = new ArrayList<>();
    int longestPeriod = latency == null ? 0 : latency.spacing();
    for (AlarmModel alarm : alarms) {
      longestPeriod = Math.max(longestPeriod, alarm.period());
      read(alarm, second, points);
    }
    if (latency != null) {
      for (CloudWatchSeries.Datapoint point : latency.since(metricsFrom, second)) {
        points.add(PollerModel.point(Signal.LATENCY, null, point.from(), 60, point.value()));
      }
    }
    points.removeIf(
        point -> {
          List<?> bucket = Arrays.asList(point.getSignal(), point.getRule(), point.getTime());
          return point.equals(sent.put(bucket, point));
        });
    int mark = second - METRIC_LATENESS - longestPeriod;
    metricsFrom = Math.max(metricsFrom, mark);
    return new MetricReport(id, FleetDay.time(second), points, FleetDay.time(mark));
  }

  /** A sum that may still be filling is held back, unless it is high already. */
  private void read(AlarmModel alarm, int second, List<MetricPoint> points) {
    ScaleOutRule rule = alarm.rule();
    boolean main = alarm.equals(alarms.get(0));
    int period = alarm.period();
    for (CloudWatchSeries.Datapoint point : alarm.series().since(metricsFrom, second)) {
      double value = point.valueAt(second);
      boolean filling = alarm.series().sums() && second < point.from() + period + LONGEST_FILLING;
      if (!filling || value > rule.getThreshold()) {
        Signal signal = main ? Signal.LOAD : Signal.FURTHER_LOAD;
        points.add(
            PollerModel.point(signal, main ? null : rule.getName(), point.from(), period, value));
      }
    }
  }
}
