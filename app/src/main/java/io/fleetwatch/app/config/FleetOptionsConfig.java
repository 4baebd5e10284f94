package io.fleetwatch.app.config;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.streams.lag.alerts.FleetAlertSettings;
import java.time.Duration;
import java.util.Optional;

/** The keys that an entry has whatever its source. */
final class FleetOptionsConfig {
  private FleetOptionsConfig() {}

  static FleetOptions read(Section entry, FleetOptions usual) {
    return new FleetOptions(
        wholeSeconds(entry, "poll_interval", Duration.ofMinutes(5)).orElse(usual.pollInterval()),
        wholeSeconds(
                entry,
                "metric_interval",
                FleetAlertSettings.LONGEST_METRIC_INTERVAL,
                ", since alerts take a longer gap for metrics that have stopped")
            .orElse(usual.metricInterval()),
        wholeSeconds(entry, "metric_lateness", Duration.ofHours(1)).orElse(usual.metricLateness()),
        entry.duration("max_decision_lag").orElse(null),
        entry.duration("slo").orElse(null),
        entry.number("load_threshold", 0, Double.MAX_VALUE).orElse(null),
        entry.string("policy").orElse(null),
        entry.duration("max_availability_lag").orElse(null),
        entry.number("wake_threshold", 0, Double.MAX_VALUE).orElse(null),
        entry.flag("external_scaler", false));
  }

  static Optional<Duration> wholeSeconds(Section entry, String key, Duration most) {
    return wholeSeconds(entry, key, most, "");
  }

  private static Optional<Duration> wholeSeconds(
      Section entry, String key, Duration most, String why) {
    return entry.optional(
        key,
        text -> {
          Duration duration = Durations.parse(text);
          if (duration.isZero() || duration.toNanosPart() != 0 || duration.compareTo(most) > 0) {
            throw new IllegalArgumentException(
                "must be whole seconds, from 1s to " + most.toMinutes() + "m" + why);
          }
          return duration;
        });
  }
}
