package io.fleetwatch.simulator.fleets;

import java.time.Duration;
import java.time.Instant;

/**
 * A metric of an {@link AutoscaledFleet}.
 *
 * @param statistic what its alarms ask for. A {@code Sum} fills up over two minutes
 * @param spacing between its points: a minute, or five under EC2's basic monitoring
 */
public record SimulatedMetric(String name, String statistic, Duration spacing, Gauge gauge) {
  private static final Duration USUAL_DELAY = Duration.ofSeconds(30);

  /** Its value for the minute that starts at a time, or NaN for no point. */
  public interface Gauge {
    double at(Instant bucket, int serving);
  }

  public static SimulatedMetric average(String name, Gauge gauge) {
    return new SimulatedMetric(name, "Average", Duration.ofMinutes(1), gauge);
  }

  public static SimulatedMetric sum(String name, Gauge gauge) {
    return new SimulatedMetric(name, "Sum", Duration.ofMinutes(1), gauge);
  }

  public SimulatedMetric everyFiveMinutes() {
    return new SimulatedMetric(name, statistic, Duration.ofMinutes(5), gauge);
  }

  /** What CloudWatch shows by now of a bucket whose final value is given. */
  double shown(double value, Instant bucket, Instant now) {
    Duration since = Duration.between(bucket.plus(spacing), now);
    if (statistic.equals("Sum")) {
      return value * Math.min(1, 0.2 + 0.4 * since.toMinutes());
    }
    return since.compareTo(USUAL_DELAY) < 0 ? Double.NaN : value;
  }
}
