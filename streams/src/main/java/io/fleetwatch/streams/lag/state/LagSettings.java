package io.fleetwatch.streams.lag.state;

import io.fleetwatch.streams.lag.alerts.FleetAlertSettings;
import java.time.Duration;
import java.util.List;

/**
 * What the lag topology keeps, and for how long.
 *
 * @param windows the sizes of lag windows, in whole seconds
 * @param lateness how far a live record may trail the newest of its fleet and topic
 * @param retention how long a fleet's facts are kept, and an idle fleet itself
 * @param studyRetention how long an unchanged trial still counts in its study's next ranking
 * @param settleAfter how long a source that sends no completeness marks is waited for
 */
public record LagSettings(
    List<Duration> windows,
    Duration lateness,
    Duration retention,
    Duration studyRetention,
    Duration settleAfter,
    FleetAlertSettings alerts) {

  public static final LagSettings DEFAULTS =
      new LagSettings(
          List.of(Duration.ofMinutes(5), Duration.ofHours(1)),
          Duration.ofDays(3),
          Duration.ofDays(7),
          Duration.ofDays(90),
          Duration.ofMinutes(5),
          FleetAlertSettings.DEFAULTS);

  public LagSettings {
    windows = windows.stream().distinct().toList();
  }
}
