package io.fleetwatch.simulator.fleets;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.Trigger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Target tracking or step scaling, on SageMaker, ECS or EC2. */
final class AwsScalerModel implements ScalerModel {
  private static final int LONGEST_ACTION_DELAY = 13;
  private static final int LOW_POINTS = 15;
  private static final int RETRY_INTERVAL = 60;

  private record Action(int due, AlarmModel alarm, double value) {}

  private final FleetPlan plan;
  private final FaultSpell spell;
  private final ReplicaPool pool;
  private final AlarmSet alarms;
  private final List<AlarmModel> allAlarms;
  private final ActivityLog activities = new ActivityLog();
  private final Dice dice;
  private final int cooldown;
  private final int phase;

  /** How long SageMaker tries to launch before it fails the activity and restores the count. */
  private final int patience;

  private final List<Action> actions = new ArrayList<>();
  private final Map<AlarmModel, Integer> lastActions = new HashMap<>();

  /** The count that requests are reckoned from while a scale-out is under way or cooling down. */
  private int base;

  private boolean scalingOut;
  private int cooledAt;
  private int changedAt;
  private boolean refused;
  private boolean thwarted;

  AwsScalerModel(FleetPlan plan, FaultSpell spell, DayLog log, ReplicaPool pool) {
    this.plan = plan;
    this.spell = spell;
    this.pool = pool;
    alarms = AlarmSet.draw(plan, spell, log);
    allAlarms = alarms.all();
    dice = plan.dice("policy");
    cooldown = isEc2() ? 0 : dice.oneOf(60, 300, 300);
    phase = dice.between(0, 59);
    patience = dice.between(3 * 60, 30 * 60);
  }

  @Override
  public void act(int second) {
    follow(second);
    for (AlarmModel alarm : allAlarms) {
      alarm.series().advanceTo(second);
      if ((second + phase) % Math.min(60, alarm.series().spacing()) == 0) {
        evaluate(alarm, second);
      }
    }
    for (Action action : actions) {
      if (action.due() == second) {
        scaleOut(second, action.alarm(), wanted(second, action));
      }
    }
    actions.removeIf(action -> action.due() <= second);
    if ((second + phase) % 60 == 0) {
      scaleIn(second);
    }
  }

  @Override
  public boolean wasThwarted() {
    return thwarted;
  }

  AlarmSet alarms() {
    return alarms;
  }

  List<Activity> activities() {
    return activities.states();
  }

  int cooldown() {
    return cooldown;
  }

  /** What AWS gives as its reason for adding nothing. */
  @Nullable AutoscalerReason reason(int second) {
    if (spell.is(PlantedFault.SUSPENDED_SCALING, second)) {
      return AutoscalerReason.SUSPENDED;
    } else if (isUpdating()) {
      return AutoscalerReason.UPDATING;
    }
    return refused && allAlarms.stream().anyMatch(alarm -> alarm.breach().isPresent())
        ? AutoscalerReason.OTHER
        : null;
  }

  @Override
  public String toString() {
    return "cooldown %d s, alarms %s".formatted(cooldown, allAlarms);
  }

  private boolean isEc2() {
    return plan.platform() == Platform.EC2;
  }

  /** An endpoint takes no further request until it has met the last. */
  private boolean isUpdating() {
    return plan.platform() == Platform.SAGEMAKER && scalingOut;
  }

  private void follow(int second) {
    if (pool.inService() >= pool.desired()) {
      activities.end(ActivityStatus.SUCCESSFUL);
      cooledAt = scalingOut ? second + cooldown : cooledAt;
      scalingOut = false;
    } else if (spell.is(PlantedFault.FAILING_LAUNCHES, second) && !pool.hasArrivals()) {
      if (isEc2() && (second - changedAt) % RETRY_INTERVAL == 5) {
        activities.end(ActivityStatus.FAILED);
        activities.add(
            second,
            Activity.newBuilder()
                .setTrigger(Trigger.RETRY)
                .setStatus(ActivityStatus.FAILED)
                .setStatusMessage("InsufficientInstanceCapacity"));
      } else if (!isEc2() && second - changedAt >= patience) {
        activities.end(ActivityStatus.FAILED);
        pool.setDesired(pool.inService());
        scalingOut = false;
      }
    }
  }

  /** An alarm sets its policy off when it fires, and then each minute. */
  private void evaluate(AlarmModel alarm, int second) {
    alarm.evaluate(second);
    Optional<Double> breach = alarm.breach();
    if (breach.isEmpty()) {
      lastActions.remove(alarm);
    } else if (second - lastActions.getOrDefault(alarm, -60) >= 60) {
      lastActions.put(alarm, second);
      actions.add(new Action(second + dice.between(1, LONGEST_ACTION_DELAY), alarm, breach.get()));
    }
  }

  /** Capacity that is new counts towards a request, so only a larger one goes through. */
  private int wanted(int second, Action action) {
    if (action.alarm().equals(alarms.wake())) {
      return 1;
    }
    int from = !isEc2() && (scalingOut || second < cooledAt) ? base : pool.inService();
    if (plan.setup() == FleetSetup.TARGET_TRACKING) {
      return (int) Math.ceil(from * action.value());
    } else if (action.value() < plan.threshold()) {
      return 0;
    }
    return from + (action.value() < 1.5 ? 1 : Math.max(2, from / 2));
  }

  private void scaleOut(int second, AlarmModel alarm, int wanted) {
    String name = alarm.rule().getName();
    int count = Math.min(wanted, plan.max());
    if (wanted <= pool.desired()) {
      return;
    } else if (spell.silences(second)) {
      thwarted |= count > pool.desired();
    } else if (count == pool.desired()) {
      activities.notScaled(second, name, "AlreadyAtMaxCapacity");
    } else if (isUpdating()) {
      activities.notScaled(second, name, "TargetServicePutResourceAsUnscalable");
    } else if (spell.is(PlantedFault.QUOTA_BLOCKED, second)) {
      refused = true;
      activities.add(
          second,
          ActivityLog.byPolicy(name, ActivityStatus.FAILED)
              .setDesired(count)
              .setStatusMessage("ResourceLimitExceeded"));
    } else {
      base = scalingOut || second < cooledAt ? base : pool.desired();
      scalingOut = true;
      change(second, name, count);
    }
  }

  /** Every policy must agree, by its low alarm. */
  private void scaleIn(int second) {
    if (scalingOut || second - changedAt < 300 || spell.silences(second)) {
      return;
    }
    double load = 0;
    for (AlarmModel alarm : alarms.loads()) {
      int points = alarm.series().spacing() == 10 ? 6 * LOW_POINTS : LOW_POINTS;
      load = Math.max(load, alarm.highestOf(points, second).orElse(1));
    }
    int count = Math.max(plan.min(), (int) Math.ceil(pool.desired() * load));
    if (load < (isEc2() ? 0.7 : 0.9) && count < pool.desired()) {
      cooledAt = 0;
      change(second, "low", count);
    }
  }

  private void change(int second, String alarm, int count) {
    activities.add(
        second,
        ActivityLog.byPolicy(alarm, ActivityStatus.IN_PROGRESS)
            .setDesired(count)
            .setPreviousDesired(isEc2() ? pool.desired() : null));
    refused = false;
    changedAt = second;
    pool.setDesired(count);
  }
}
