package io.fleetwatch.streams.policies;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * A ScaledObject on one trigger. KEDA moves the count from and to zero, and its HPA does the rest.
 *
 * @param sleeps whether the count goes to zero once the trigger has been inactive for the cooldown
 * @param activation the trigger is active above this
 */
public record ModelledKeda(
    ModelledHpa hpa, boolean sleeps, double activation, Duration polling, Duration cooldown)
    implements ScalingModel {
  public static final Duration USUAL_POLLING = Duration.ofSeconds(30);
  public static final Duration USUAL_COOLDOWN = Duration.ofMinutes(5);

  @Override
  public int min() {
    return sleeps ? 0 : hpa.min();
  }

  @Override
  public int max() {
    return hpa.max();
  }

  @Override
  public double threshold() {
    return hpa.threshold();
  }

  @Override
  public Duration timingSlack() {
    return sleeps ? hpa.sync().plus(polling) : hpa.sync();
  }

  @Override
  public List<ControlLoop> loops(ModelledFleet fleet) {
    ControlLoop operator =
        ControlLoop.midway(fleet.start(), polling.toMillis(), new Operator(this, fleet)::poll);
    return Stream.concat(hpa.loops(fleet).stream(), Stream.of(operator)).toList();
  }

  private static final class Operator {
    private final ModelledKeda keda;
    private final ModelledFleet fleet;
    private long lastActive;

    Operator(ModelledKeda keda, ModelledFleet fleet) {
      this.keda = keda;
      this.fleet = fleet;
      this.lastActive = fleet.start();
    }

    void poll(long now) {
      double demand = fleet.demandSeen(now);
      if (Double.isNaN(demand)) {
        return;
      }
      double metric =
          keda.hpa.sharing() == ModelledHpa.Sharing.READY_PODS
              ? demand / Math.max(1, fleet.inService())
              : demand;
      if (metric > keda.activation || !keda.sleeps) {
        lastActive = now;
        if (fleet.desired() == 0) {
          fleet.scaleTo(now, keda.hpa.min());
        }
      } else if (now - lastActive >= keda.cooldown.toMillis()) {
        fleet.scaleTo(now, 0);
      }
    }
  }
}
