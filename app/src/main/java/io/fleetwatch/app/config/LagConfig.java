package io.fleetwatch.app.config;

import io.fleetwatch.streams.lag.alerts.FleetAlertSettings;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The {@code lag} and {@code alerts.fleets} blocks. */
public record LagConfig(LagSettings settings) {
  static LagConfig read(Section root) {
    Section lag = root.section("lag");
    LagSettings usual = LagSettings.DEFAULTS;
    List<Duration> windows = lag.list("windows", LagConfig::window);
    Duration retention = lag.duration("retention").orElse(usual.retention());
    Duration lateness =
        lag.duration("lateness").orElse(Collections.min(List.of(usual.lateness(), retention)));
    if (lateness.compareTo(retention) > 0) {
      lag.problem("lateness", "must not exceed lag.retention, after which facts are deleted");
    }
    return new LagConfig(
        new LagSettings(
            windows.isEmpty() ? usual.windows() : windows,
            lateness,
            retention,
            lag.duration("study_retention").orElse(usual.studyRetention()),
            lag.duration("settle_after").orElse(usual.settleAfter()),
            alerts(root.section("alerts").section("fleets"))));
  }

  private static FleetAlertSettings alerts(Section section) {
    FleetAlertSettings usual = FleetAlertSettings.DEFAULTS;
    FleetAlertSettings settings =
        new FleetAlertSettings(
            section.duration("quiet_after").orElse(usual.quietAfter()),
            section.duration("metric_delay").orElse(usual.metricDelay()),
            section.duration("late_decision_hold").orElse(usual.lateDecisionHold()),
            section.duration("forget_after").orElse(usual.forgetAfter()),
            section.duration("resolve_after").orElse(usual.resolveAfter()),
            section.duration("no_capacity_after").orElse(usual.noCapacityAfter()),
            section.duration("blind_after").orElse(usual.blindAfter()));
    if (settings.forgetAfter().compareTo(settings.quietAfter()) <= 0) {
      section.problem("forget_after", "must exceed quiet_after, or no quiet source is reported");
    }
    return settings;
  }

  private static Duration window(String text) {
    Duration size = Durations.parse(text);
    if (size.toSeconds() < 1
        || size.toMillis() % 1000 != 0
        || size.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("must be whole seconds, from 1s to 24h");
    }
    return size;
  }
}
