package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.state.SourceState;
import io.fleetwatch.streams.lag.rules.FleetReport;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.state.LagSettings;
import io.fleetwatch.streams.lag.state.Lateness;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;

/**
 * Tells a sender, by the topology's own rules, whether a report would become a dead letter. It
 * knows how far each live fleet has come from the reports that it is shown.
 */
public final class Admission {
  private final LagSettings settings;

  /** By fleet, then by topic. */
  private final Map<String, Map<String, SourceState>> fleets = new HashMap<>();

  public Admission(LagSettings settings) {
    this.settings = settings;
  }

  /** Notes a record that is on one of the fleet topics. */
  public synchronized void note(SpecificRecord record, Instant received) {
    FleetReport report = FleetReport.of(record);
    if (!Namespaces.isLive(report.fleet()) || ReportCheck.of(record, received).isPresent()) {
      return;
    }
    SourceState source =
        fleets
            .computeIfAbsent(Keys.of(report.fleet()), key -> new HashMap<>())
            .computeIfAbsent(
                report.topic().name(),
                name -> new SourceState(Instants.BEGINNING, null, Instants.BEGINNING));
    source.setHeard(Instants.max(source.getHeard(), received));
    report.entries().forEach(e -> source.setNewest(Instants.max(source.getNewest(), e.time())));
  }

  /** Whether the record is so recent that it is not late, whatever else its fleet has sent. */
  public boolean isRecent(SpecificRecord record, Instant now) {
    Instant earliest =
        Instants.max(now.minus(settings.lateness()), now.minus(settings.retention()));
    return Lateness.of(FleetReport.of(record), earliest).isEmpty();
  }

  /** Facts from before the retention are refused even where the topology has yet to expire any. */
  public synchronized Optional<Rejection> check(SpecificRecord record, Instant now) {
    FleetReport report = FleetReport.of(record);
    Instant earliest = Instants.BEGINNING;
    for (var entry : fleets.getOrDefault(Keys.of(report.fleet()), Map.of()).entrySet()) {
      SourceState source = entry.getValue();
      Instant newest = Instants.min(source.getNewest(), source.getHeard());
      earliest = Instants.max(earliest, newest.minus(settings.retention()));
      if (entry.getKey().equals(report.topic().name())) {
        earliest = Instants.max(earliest, Lateness.earliest(source, settings));
      }
    }
    Optional<Rejection> invalid = ReportCheck.of(record, now);
    return invalid.isPresent() ? invalid : Lateness.of(report, earliest);
  }

  /** Forgets the fleets that have been idle for the retention, as the topology does. */
  public synchronized void forgetIdle(Instant now) {
    Instant since = now.minus(settings.retention());
    fleets.values().removeIf(f -> f.values().stream().allMatch(s -> s.getHeard().isBefore(since)));
  }
}
