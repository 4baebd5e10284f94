package io.fleetwatch.streams.policies;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A HorizontalPodAutoscaler on one metric.
 *
 * @param target for each replica, in the unit of demand
 * @param behavior null if the manifest has no such block, for which the controller has older rules
 */
public record ModelledHpa(
    int min, int max, Sharing sharing, double target, @Nullable Behavior behavior, Duration sync)
    implements ScalingModel {
  public static final Duration USUAL_SYNC = Duration.ofSeconds(15);
  public static final double USUAL_TOLERANCE = 0.1;

  /** How the metric comes from the demand, which decides what starting pods count for. */
  public enum Sharing {
    /** An External or Object metric's {@code AverageValue}: over all pods, ready or not. */
    ALL_PODS,
    /** Their {@code Value}, taken to be a mean over the ready pods. */
    READY_PODS,
    /** A Pods or Resource metric's {@code AverageValue}. A starting pod has no sample. */
    EACH_POD,
    /** The same in whole percent. */
    UTILIZATION
  }

  /** Which rate applies, of several. */
  public enum Select {
    MAX,
    MIN,
    DISABLED
  }

  /** So many pods, or such a percentage of them, in any period. */
  public record Rate(boolean percent, int value, Duration period) {}

  /** The rules for one direction. */
  public record Rules(Duration window, Select select, List<Rate> rates, double tolerance) {
    private static final Duration PERIOD = Duration.ofSeconds(15);

    public static final Rules UP =
        new Rules(
            Duration.ZERO,
            Select.MAX,
            List.of(new Rate(false, 4, PERIOD), new Rate(true, 100, PERIOD)),
            USUAL_TOLERANCE);
    public static final Rules DOWN =
        new Rules(
            Duration.ofMinutes(5),
            Select.MAX,
            List.of(new Rate(true, 100, PERIOD)),
            USUAL_TOLERANCE);
  }

  /** Both directions, with the API server's defaults filled in. */
  public record Behavior(Rules up, Rules down) {}

  Rules up() {
    return behavior == null ? Rules.UP : behavior.up();
  }

  Rules down() {
    return behavior == null ? Rules.DOWN : behavior.down();
  }

  @Override
  public double threshold() {
    return target + target * up().tolerance();
  }

  @Override
  public Duration timingSlack() {
    return sync;
  }

  @Override
  public List<ControlLoop> loops(ModelledFleet fleet) {
    return List.of(
        ControlLoop.midway(fleet.start(), sync.toMillis(), new HpaController(this, fleet)::sync));
  }
}
