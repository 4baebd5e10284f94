package io.fleetwatch.streams.lag.alerts;

import java.time.Duration;

/**
 * When fleet alerts fire and resolve. The limit on decision lag is each fleet's own.
 *
 * @param quietAfter how long polls may be missing, if that is longer than three of their intervals
 * @param metricDelay how much longer than the longest gap in a series the newest bucket may trail
 *     the polls, and still count as the present
 * @param lateDecisionHold how long a late decision stays a warning while its capacity is awaited
 * @param forgetAfter how long alerts stand for a fleet that is no longer heard from
 * @param resolveAfter how long a cause must be gone before its alert resolves or eases
 * @param noCapacityAfter how long a fleet that was serving may have none in service
 * @param blindAfter how long an autoscaler may be unable to read its metric or set the count
 */
public record FleetAlertSettings(
    Duration quietAfter,
    Duration metricDelay,
    Duration lateDecisionHold,
    Duration forgetAfter,
    Duration resolveAfter,
    Duration noCapacityAfter,
    Duration blindAfter) {

  /**
   * Reports don't say how often metrics are read, so alerts allow for this and no source is slower.
   */
  public static final Duration LONGEST_METRIC_INTERVAL = Duration.ofMinutes(5);

  public static final FleetAlertSettings DEFAULTS =
      new FleetAlertSettings(
          Duration.ofMinutes(5),
          Duration.ofMinutes(5),
          Duration.ofMinutes(10),
          Duration.ofDays(1),
          Duration.ofMinutes(10),
          Duration.ofMinutes(2),
          Duration.ofMinutes(5));
}
