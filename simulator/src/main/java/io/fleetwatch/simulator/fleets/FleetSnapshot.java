package io.fleetwatch.simulator.fleets;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What AWS's APIs would tell of a fleet at one moment.
 *
 * @param inService the ids of its instances in service, with any that are still warming up
 * @param activities newest first
 */
public record FleetSnapshot(
    int desired,
    List<String> inService,
    int min,
    int max,
    boolean suspended,
    boolean updating,
    List<ScalingPolicy> policies,
    List<Logged> activities,
    List<Transition> transitions) {

  /** An alarm that fires when enough of its latest points are above its threshold. */
  public record Alarm(
      String name,
      String metric,
      String statistic,
      int periodSeconds,
      int datapoints,
      int evaluationPeriods,
      double threshold,
      boolean actionsEnabled) {}

  /** Adds to the count, from this far above the alarm's threshold up to the next step. */
  public record Step(double from, int adjustment) {}

  /** A policy with its scale-out alarm. With no steps, it tracks the alarm's threshold. */
  public record ScalingPolicy(String name, Alarm alarm, List<Step> steps, int cooldownSeconds) {
    public String cause() {
      return "monitor alarm %s in state ALARM triggered policy %s".formatted(alarm.name(), name);
    }
  }

  /** A scaling activity. One with a reason not to scale has the reason's code as its message. */
  public record Logged(
      String id,
      Instant start,
      @Nullable Instant end,
      String description,
      String cause,
      String status,
      String message) {
    public static final String NOT_SCALED = "NotScaled";
  }

  /** An alarm's change of state. */
  public record Transition(String alarm, Instant time, boolean firing) {}
}
