package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/**
 * The Kubernetes source: a poll at each write of the HPA or its target, and at least every 15 s.
 */
final class KubernetesPollerModel implements PollerModel {
  private static final int INTERVAL = 15;

  /** The controller's lease shows that it is gone after twice its duration. */
  private static final int LEASE_LAPSE = 30;

  private static final String SECOND_METRIC = "second";

  private final FleetId id;
  private final FaultSpell spell;
  private final HpaModel hpa;
  private final ReplicaPool pool;
  private final PrometheusSignalsModel signals;
  private final FleetPolicy policy;
  private List<Integer> lastSeen = List.of();
  private int lastPoll;
  private int lastSync;
  private int changesSent;

  KubernetesPollerModel(
      FleetPlan plan, FaultSpell spell, DayLog log, HpaModel hpa, ReplicaPool pool, int from) {
    this.id = plan.id();
    this.spell = spell;
    this.hpa = hpa;
    this.pool = pool;
    signals = new PrometheusSignalsModel(plan, spell, log, from);
    lastSync = from + hpa.spec().syncPeriod();
    changesSent = hpa.changes().size();
    HpaModel.Spec spec = hpa.spec();
    ScaleOutRule second =
        ScaleOutRule.newBuilder()
            .setName(SECOND_METRIC)
            .setThreshold(plan.threshold())
            .setLoadCountsDesired(!spec.perPod())
            .build();
    policy =
        plan.policy()
            .setMinCapacity(plan.min())
            .setLoadCountsDesired(!spec.perPod())
            .setStabilizationSeconds(spec.upWindow() == 0 ? null : spec.upWindow())
            .setCooldownSeconds(spec.ratePeriod() > 15 ? spec.ratePeriod() : null)
            .setFurtherRules(plan.secondMetric() ? List.of(second) : List.of())
            .build();
  }

  @Override
  public void poll(int second, Consumer<SpecificRecord> send) {
    List<Integer> seen =
        List.of(hpa.status().second(), pool.desired(), pool.inService(), pool.replaced());
    if (!seen.equals(lastSeen) || second - lastPoll >= INTERVAL) {
      lastSeen = seen;
      lastPoll = second;
      Instant now = FleetDay.time(second);
      List<CapacityPoll> polls = List.of(counts(second));
      send.accept(new CapacityReport(id, polls, policy, INTERVAL, true, true, now.plusMillis(1)));
      send.accept(new ActivityReport(id, now, decisions(), List.of(), now.minusSeconds(3)));
      List<MetricPoint> points = buckets();
      Instant mark = signals.hasQueries() ? null : now.minusSeconds(hpa.spec().syncPeriod() + 2);
      if (mark != null || !points.isEmpty()) {
        send.accept(new MetricReport(id, now, points, mark));
      }
    }
    signals.poll(second, send);
  }

  private CapacityPoll counts(int second) {
    CapacityPoll poll = new CapacityPoll(FleetDay.time(second), pool.desired(), pool.inService());
    poll.setUpdated(pool.replaced());
    boolean abandoned = spell.kills(second) && second > spell.from() + LEASE_LAPSE;
    poll.setReason(abandoned ? AutoscalerReason.METRIC_UNAVAILABLE : hpa.status().reason());
    return poll;
  }

  private List<Activity> decisions() {
    List<Activity> decisions = new ArrayList<>();
    for (; changesSent < hpa.changes().size(); changesSent++) {
      HpaModel.Change change = hpa.changes().get(changesSent);
      decisions.add(
          Activity.newBuilder()
              .setActivityId("change-" + changesSent)
              .setTime(FleetDay.time(change.second()).plusMillis(999))
              .setTrigger(Trigger.POLICY)
              .setStatus(ActivityStatus.SUCCESSFUL)
              .setPreviousDesired(change.before())
              .setDesired(change.after())
              .build());
    }
    return decisions;
  }

  /** A value's bucket is the sync period that ends with the second of its write. */
  private List<MetricPoint> buckets() {
    HpaModel.Status status = hpa.status();
    List<MetricPoint> points = new ArrayList<>();
    if (status.second() > lastSync) {
      lastSync = status.second();
      int period = hpa.spec().syncPeriod();
      for (double value : status.values()) {
        points.add(
            PollerModel.point(
                points.isEmpty() ? Signal.LOAD : Signal.FURTHER_LOAD,
                points.isEmpty() ? null : SECOND_METRIC,
                lastSync + 1 - period,
                period,
                status.before() == pool.desired() ? corrected(value) : value));
      }
    }
    return points;
  }

  /** The source's correction for pods that differ in number from the desired count. */
  private double corrected(double value) {
    int pods = pool.replicas();
    if (!hpa.spec().perPod()) {
      return pods > 0 && pods < pool.desired() ? value * pods / pool.desired() : value;
    }
    return pods > pool.desired() && value > 1
        ? Math.max(1, value * Math.max(pool.desired(), pool.inService()) / pods)
        : value;
  }
}
