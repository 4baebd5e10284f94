package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Kubernetes' HPA controller, with KEDA to take the fleet to zero and back. */
final class HpaModel implements ScalerModel {
  private static final int DOWN_WINDOW = 300;
  private static final int KEDA_POLL = 30;
  private static final int KEDA_COOLDOWN = 300;

  /**
   * An HPA's settings.
   *
   * @param perPod a Pods metric, rather than an External one with an AverageValue
   * @param behavior whether it has that block, which changes how far one step may go
   * @param ratePeriod above 15 s, it may add two pods in that time
   */
  record Spec(int syncPeriod, boolean perPod, boolean behavior, int upWindow, int ratePeriod) {}

  /**
   * What a sync wrote.
   *
   * @param values each metric as the HPA read it; empty if it could not
   */
  record Status(int second, List<Double> values, int before, @Nullable AutoscalerReason reason) {}

  record Change(int second, int before, int after) {}

  private record Proposal(int second, int count) {}

  private final FleetPlan plan;
  private final FaultSpell spell;
  private final DayLog log;
  private final ReplicaPool pool;
  private final Spec spec;
  private final Scrapes scrapes;
  private final int syncPhase;
  private final int kedaPhase;
  private final Deque<Proposal> proposals = new ArrayDeque<>();
  private final List<Change> changes = new ArrayList<>();
  private Status status = new Status(-1, List.of(), 0, null);
  private int lastActive;
  private boolean thwarted;

  HpaModel(FleetPlan plan, FaultSpell spell, DayLog log, ReplicaPool pool) {
    this.plan = plan;
    this.spell = spell;
    this.log = log;
    this.pool = pool;
    Dice dice = plan.dice("hpa");
    boolean behavior = dice.chance(0.6);
    spec =
        new Spec(
            dice.oneOf(15, 15, 15, 30),
            !plan.scalesToZero() && dice.chance(0.5),
            behavior,
            behavior ? dice.oneOf(0, 0, 60, 180) : 0,
            behavior ? dice.oneOf(15, 15, 60, 180) : 15);
    scrapes = Scrapes.draw(plan, "servers");
    syncPhase = dice.between(0, spec.syncPeriod() - 1);
    kedaPhase = dice.between(0, KEDA_POLL - 1);
  }

  @Override
  public void act(int second) {
    if (plan.scalesToZero() && second % KEDA_POLL == kedaPhase && hasMetric(second)) {
      pollKeda(second);
    }
    if (second % spec.syncPeriod() == syncPhase) {
      Status written = sync(second);
      status = spell.kills(second) ? status : written;
    }
  }

  @Override
  public boolean wasThwarted() {
    return thwarted;
  }

  Spec spec() {
    return spec;
  }

  Status status() {
    return status;
  }

  List<Change> changes() {
    return changes;
  }

  @Override
  public String toString() {
    return spec + ", " + scrapes;
  }

  private boolean hasMetric(int second) {
    return !log.losesSample(scrapes.latestAt(second))
        && !spell.is(PlantedFault.BROKEN_METRIC, second);
  }

  private void pollKeda(int second) {
    if (log.at(scrapes.latestAt(second)).demand(false) > 0) {
      lastActive = second;
      scale(second, Math.max(1, pool.desired()));
    } else if (second - lastActive >= KEDA_COOLDOWN) {
      scale(second, 0);
    }
  }

  private Status sync(int second) {
    int current = pool.desired();
    if (current == 0) {
      return new Status(second, List.of(), 0, null);
    }
    DayLog.Moment sample = log.at(scrapes.latestAt(second));
    int measured = spec.perPod() ? Math.min(sample.serving(), pool.replicas()) : pool.replicas();
    if (!hasMetric(second) || measured == 0) {
      return new Status(second, List.of(), current, AutoscalerReason.METRIC_UNAVAILABLE);
    }
    List<Double> values = new ArrayList<>();
    int proposal = 0;
    for (int metric = 0; metric < (plan.secondMetric() ? 2 : 1); metric++) {
      double value = sample.demand(metric == 1) / (spec.perPod() ? sample.serving() : measured);
      values.add(value);
      proposal = Math.max(proposal, spec.perPod() ? byPods(value, measured) : byTotal(value));
    }
    int stable = stabilized(second, proposal);
    int allowed = Math.min(stable, upLimit(second));
    scale(second, Math.max(1, Math.min(allowed, plan.max())));
    AutoscalerReason reason = null;
    if (spell.is(PlantedFault.SUSPENDED_SCALING, second)) {
      reason = AutoscalerReason.SUSPENDED;
    } else if (allowed > plan.max()) {
      reason = AutoscalerReason.AT_MAXIMUM;
    } else if (allowed < stable) {
      reason = AutoscalerReason.RATE_LIMITED;
    } else if (stable < proposal) {
      reason = AutoscalerReason.STABILIZING;
    }
    return new Status(second, values, current, reason);
  }

  /** Readiness plays no part. */
  private int byTotal(double ratio) {
    return tolerates(ratio) ? pool.replicas() : roundUp(ratio * pool.replicas());
  }

  /** A pod without a sample counts as idle on the way up, and as on target on the way down. */
  private int byPods(double ratio, int measured) {
    int pods = pool.replicas();
    double total = ratio * measured + (ratio < 1 ? pods - measured : 0);
    int count = roundUp(total);
    boolean turns = ratio > 1 ? total < pods || count < pool.desired() : count > pool.desired();
    return tolerates(total / pods) || turns ? pool.desired() : count;
  }

  private boolean tolerates(double ratio) {
    return Math.abs(ratio - 1) <= plan.threshold() - 1;
  }

  private static int roundUp(double count) {
    return (int) Math.ceil(count - 1e-9);
  }

  private int stabilized(int second, int proposal) {
    proposals.removeIf(old -> old.second() <= second - DOWN_WINDOW);
    int up = proposal;
    int down = proposal;
    for (Proposal old : proposals) {
      up = old.second() > second - spec.upWindow() ? Math.min(up, old.count()) : up;
      down = Math.max(down, old.count());
    }
    proposals.add(new Proposal(second, proposal));
    return spec.behavior() ? Math.max(up, Math.min(pool.desired(), down)) : down;
  }

  private int upLimit(int second) {
    if (!spec.behavior()) {
      return Math.max(2 * pool.desired(), 4);
    }
    int atStart = pool.desired();
    for (int i = changes.size() - 1;
        i >= 0 && changes.get(i).second() > second - spec.ratePeriod();
        i--) {
      atStart = changes.get(i).before();
    }
    int limit = spec.ratePeriod() > 15 ? atStart + 2 : Math.max(atStart + 4, 2 * atStart);
    return Math.max(limit, pool.desired());
  }

  private void scale(int second, int count) {
    if (spell.silences(second)) {
      thwarted |= count > pool.desired();
    } else if (count != pool.desired()) {
      changes.add(new Change(second, pool.desired(), count));
      pool.setDesired(count);
    }
  }
}
