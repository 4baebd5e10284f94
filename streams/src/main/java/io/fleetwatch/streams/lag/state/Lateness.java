package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.state.SourceState;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Instant;
import java.util.Optional;

/** When a live fleet's report is too old to be taken. */
public final class Lateness {
  private Lateness() {}

  /** The earliest fact that a fleet still takes from a source. */
  public static Instant earliest(SourceState source, LagSettings settings) {
    return Instants.min(source.getNewest(), source.getHeard()).minus(settings.lateness());
  }

  /** A report with any fact that is not late is taken. */
  public static Optional<Rejection> of(FleetReport report, Instant earliest) {
    return report.entries().stream()
        .map(FleetReport.Entry::time)
        .reduce(Instants::max)
        .filter(latest -> latest.isBefore(earliest))
        .map(
            latest ->
                new Rejection(
                    Rejection.Reason.LATE,
                    ("Its latest fact is from %s, and this fleet takes none before %s."
                            + " Load older history with `fleetwatch import`, or raise lag.lateness")
                        .formatted(latest, earliest)));
  }
}
