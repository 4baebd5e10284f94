package io.fleetwatch.streams.policies;

import io.fleetwatch.streams.policies.ModelledAws.Rule;
import io.fleetwatch.streams.policies.ModelledAws.Tracking;
import io.fleetwatch.streams.policies.ModelledAws.Watch;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates the alarms, and carries out the largest request that the cooldowns let through. */
final class AwsController {
  private static final long REPEAT_MILLIS = 60_000;

  /** Keeps a quotient that only rounding puts over a whole number from asking for one more. */
  private static final double ROUNDING = 1e-9;

  private record Request(Rule rule, int count) {}

  private final ModelledAws model;
  private final ModelledFleet fleet;
  private final List<Evaluation> alarms;
  private long scaleOutEnds = Long.MIN_VALUE;
  private long scaleInAllowed = Long.MIN_VALUE;

  /** The count before the scale-outs whose cooldown has not ended. */
  private int beforeScaleOut;

  AwsController(ModelledAws model, ModelledFleet fleet) {
    this.model = model;
    this.fleet = fleet;
    this.alarms = model.rules().stream().map(Evaluation::new).toList();
  }

  /** CloudWatch's periods are aligned to the clock. */
  ControlLoop loop() {
    long tick =
        model.rules().stream()
            .map(rule -> BigInteger.valueOf(rule.alarm().period().toMillis()))
            .reduce(BigInteger.valueOf(REPEAT_MILLIS), BigInteger::gcd)
            .longValue();
    long first = (Math.floorDiv(fleet.start(), tick) + 1) * tick + fleet.metricDelay();
    return new ControlLoop(first, tick, this::turn);
  }

  private void turn(long now) {
    Request largest = null;
    for (Evaluation alarm : alarms) {
      Request request = alarm.acts(now) ? request(alarm, now) : null;
      if (request != null && (largest == null || request.count() > largest.count())) {
        largest = request;
      }
    }
    if (largest != null) {
      carryOut(largest, now);
    } else {
      fleet.scaleTo(now, bounded(fleet.desired()));
    }
  }

  /** During a cooldown, a step counts from the capacity before it, so only a larger one adds. */
  private @Nullable Request request(Evaluation alarm, long now) {
    Watch watch = alarm.rule.alarm();
    int desired = fleet.desired();
    double asked;
    if (alarm.rule.action() instanceof StepAdjustments steps) {
      int capacity = watch.above() && now < scaleOutEnds ? beforeScaleOut : desired;
      asked = steps.countFor(capacity, alarm.load - watch.threshold(), watch.above());
    } else {
      asked = Math.ceil(alarm.demand / ((Tracking) alarm.rule.action()).target() - ROUNDING);
    }
    int count = bounded(asked);
    boolean goes = watch.above() ? count > desired : count < desired && now >= scaleInAllowed;
    return goes ? new Request(alarm.rule, count) : null;
  }

  private void carryOut(Request request, long now) {
    Rule rule = request.rule();
    long cooldown = rule.cooldown().toMillis();
    if (request.count() > fleet.desired()) {
      beforeScaleOut = now < scaleOutEnds ? beforeScaleOut : fleet.desired();
      scaleOutEnds =
          now
              + (rule.warmsUp()
                  ? Math.max(fleet.provisioning(), cooldown)
                  : fleet.provisioning() + cooldown);
      scaleInAllowed = rule.warmsUp() ? scaleOutEnds : now;
    } else {
      scaleOutEnds = now;
      scaleInAllowed = rule.warmsUp() ? now : now + cooldown;
    }
    fleet.scaleTo(now, request.count());
  }

  private int bounded(double count) {
    return (int) Math.max(model.min(), Math.min(model.max(), count));
  }

  /** One alarm's state. It reaches back over a period with no datapoint, and does not act in it. */
  private final class Evaluation {
    private final Rule rule;
    private final Deque<Boolean> recent = new ArrayDeque<>();
    private int breaching;
    private long nextAction = Long.MIN_VALUE;
    private double demand = Double.NaN;
    private double load = Double.NaN;

    Evaluation(Rule rule) {
      this.rule = rule;
    }

    /** It acts when it goes into alarm, and again each minute that it stays there. */
    boolean acts(long now) {
      long end = now - fleet.metricDelay();
      long period = rule.alarm().period().toMillis();
      if (end % period == 0) {
        read(end - period, end);
      }
      if (breaching < rule.alarm().datapoints()) {
        nextAction = Long.MIN_VALUE;
        return false;
      } else if (now < nextAction || !Double.isFinite(load)) {
        return false;
      }
      nextAction = now + REPEAT_MILLIS;
      return true;
    }

    private void read(long from, long to) {
      demand = fleet.meanDemand(from, to);
      load = demand / fleet.meanInService(from, to);
      if (Double.isFinite(load)) {
        recent.add(rule.alarm().isBreachedBy(load));
        breaching += recent.getLast() ? 1 : 0;
        if (recent.size() > rule.alarm().periods() && recent.removeFirst()) {
          breaching--;
        }
      }
    }
  }
}
