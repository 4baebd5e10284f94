package io.fleetwatch.streams.replay;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.streams.elasticity.CapacityStep;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.policies.DemandSeries;
import io.fleetwatch.streams.policies.ModelledFleet;
import io.fleetwatch.streams.policies.ModelledFleet.Counts;
import io.fleetwatch.streams.policies.ScalingModel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One policy, played over all the demand.
 *
 * @param days those with any known demand
 */
public record PolicyReplay(
    List<CountChange> decisions,
    List<ModelledWait> waits,
    List<ModelledDay> days,
    List<CapacityStep> steps) {

  public static PolicyReplay of(ScalingModel model, Yardstick yardstick) {
    List<Counts> counts = ModelledFleet.play(model, yardstick.scene());
    List<CapacityStep> steps = steps(counts, model.min(), yardstick);
    List<ModelledWait> waits = ModelledWait.in(steps, model.max());
    List<ModelledDay> days = new ArrayList<>();
    Instant from = yardstick.scene().from();
    for (Instant to : yardstick.dayEnds()) {
      List<CapacityStep> own = Instants.slice(steps, CapacityStep::from, from, to);
      Elasticity elasticity = Elasticity.of(own).orElse(null);
      if (elasticity != null) {
        ModelledWait worst =
            ModelledDay.worstOf(
                Instants.slice(waits, ModelledWait::onset, from, to), yardstick.limitSeconds());
        double breach = breachPercent(own, yardstick.scene().demand());
        days.add(new ModelledDay(from, to, breach, elasticity, worst));
      }
      from = to;
    }
    return new PolicyReplay(decisions(counts), waits, days, steps);
  }

  public Elasticity elasticity() {
    return Elasticity.of(steps).orElseThrow();
  }

  public List<Double> decisionLagSeconds() {
    return waits.stream()
        .filter(wait -> wait.outcome() == Outcome.DECIDED)
        .map(ModelledWait::seconds)
        .toList();
  }

  static List<CountChange> decisions(List<Counts> counts) {
    List<CountChange> decisions = new ArrayList<>();
    for (int i = 1; i < counts.size(); i++) {
      int before = counts.get(i - 1).desired();
      if (counts.get(i).desired() != before) {
        Instant time = Instant.ofEpochMilli(counts.get(i).time());
        decisions.add(new CountChange(time, time, before, counts.get(i).desired(), false));
      }
    }
    return decisions;
  }

  /** A new step begins wherever a count or the need changes, and with each day. */
  private static List<CapacityStep> steps(List<Counts> history, int min, Yardstick yardstick) {
    DemandSeries demand = yardstick.scene().demand();
    List<CapacityStep> steps = new ArrayList<>();
    long time = history.get(0).time();
    int next = 0;
    for (Instant dayEnd : yardstick.dayEnds()) {
      while (time < dayEnd.toEpochMilli()) {
        while (next < history.size() && history.get(next).time() <= time) {
          next++;
        }
        Counts counts = history.get(next - 1);
        long until = next < history.size() ? history.get(next).time() : Long.MAX_VALUE;
        until = Math.min(until, dayEnd.toEpochMilli());
        Instant from = Instant.ofEpochMilli(time);
        Integer needed = yardstick.neededAt(time);
        do {
          time = Math.min(until, demand.nextChange(time));
        } while (time < until && Objects.equals(needed, yardstick.neededAt(time)));
        steps.add(
            new CapacityStep(
                from,
                Instant.ofEpochMilli(time),
                counts.desired(),
                counts.inService(),
                needed,
                min,
                needed != null));
      }
    }
    return steps;
  }

  private static double breachPercent(List<CapacityStep> steps, DemandSeries demand) {
    double all = 0;
    double breached = 0;
    for (CapacityStep step : steps) {
      if (step.needed() != null) {
        double came =
            step.seconds() * demand.mean(step.from().toEpochMilli(), step.to().toEpochMilli());
        all += came;
        breached += requireNonNull(step.current()) < step.needed() ? came : 0;
      }
    }
    return all == 0 ? 0 : 100 * breached / all;
  }
}
