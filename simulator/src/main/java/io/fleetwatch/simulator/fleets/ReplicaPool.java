package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Platform;
import java.util.ArrayList;
import java.util.List;

/** A platform that starts and stops replicas to match the desired count, and rolls out deploys. */
final class ReplicaPool {
  private static final int NEVER = Integer.MAX_VALUE / 2;

  private record Replica(int version, int servesAt) {}

  private final FleetPlan plan;
  private final FaultSpell spell;
  private final Dice dice;
  private final Spells deploys;

  /** Oldest first. */
  private final List<Replica> replicas = new ArrayList<>();

  private int now;
  private int desired;
  private int version;
  private int serving;
  private int inService;
  private int updated;
  private boolean arriving;

  ReplicaPool(FleetPlan plan, FaultSpell spell) {
    this.plan = plan;
    this.spell = spell;
    dice = plan.dice("replicas");
    // SageMaker swaps whole fleets, which its counts do not show.
    deploys =
        new Spells(dice, plan.platform() == Platform.SAGEMAKER ? 0 : dice.between(0, 3), 1, 1);
    desired = plan.max() / 2;
    for (int i = 0; i < desired; i++) {
      replicas.add(new Replica(version, -plan.warmUpSeconds()));
    }
    count();
  }

  void advanceTo(int second) {
    now = second;
    if (deploys.hold(now)) {
      version++;
    }
    if (spell.fault() == PlantedFault.ALL_REPLICAS_DOWN && now == spell.from()) {
      replicas.replaceAll(replica -> new Replica(replica.version(), NEVER));
    } else if (now == spell.until()) {
      replicas.removeIf(replica -> replica.servesAt() == NEVER);
    }
    count();
    reconcile();
  }

  void setDesired(int count) {
    desired = count;
  }

  int desired() {
    return desired;
  }

  /** All that exist, whether or not they serve. */
  int replicas() {
    return replicas.size();
  }

  int serving() {
    return serving;
  }

  /** Those that serve and have warmed up, which is what the platform reports. */
  int inService() {
    return inService;
  }

  int updated() {
    return updated;
  }

  /** What Kubernetes' sources report: never more than the desired count less the old replicas. */
  int replaced() {
    return Math.max(0, Math.min(updated, desired - (replicas.size() - updated)));
  }

  /** Whether a replica is starting that will come to serve. */
  boolean hasArrivals() {
    return arriving;
  }

  private void reconcile() {
    while (updated > desired) {
      replicas.remove(replicas.size() - 1);
      count();
    }
    int spare = Math.min(plan.unavailable(), Math.max(0, desired - 1));
    while (updated < replicas.size() && inService > desired - spare) {
      replicas.remove(0);
      count();
    }
    int surge = updated == replicas.size() ? 0 : Math.max(plan.surge(), spare == 0 ? 1 : 0);
    while (updated < desired && replicas.size() < desired + surge && !refusesLaunches()) {
      boolean doomed =
          spell.is(PlantedFault.CAPACITY_NEVER_ARRIVES, now)
              || spell.is(PlantedFault.ALL_REPLICAS_DOWN, now);
      int takes = (int) (plan.startSeconds() * dice.between(0.8, 1.3));
      replicas.add(new Replica(version, doomed ? NEVER : now + takes));
      count();
    }
  }

  private boolean refusesLaunches() {
    return spell.is(PlantedFault.FAILING_LAUNCHES, now)
        || (spell.is(PlantedFault.QUOTA_BLOCKED, now) && plan.setup().isHpa());
  }

  private void count() {
    serving = 0;
    inService = 0;
    updated = 0;
    arriving = false;
    for (Replica replica : replicas) {
      serving += replica.servesAt() <= now ? 1 : 0;
      inService += replica.servesAt() + plan.warmUpSeconds() <= now ? 1 : 0;
      updated += replica.version() == version ? 1 : 0;
      arriving |= replica.servesAt() > now && replica.servesAt() != NEVER;
    }
  }
}
