package io.fleetwatch.app.runs;

import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.merge.RunMerge;
import io.fleetwatch.schemas.state.RunMarks;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The runs that a series of run reports adds up to. Adding a report twice changes nothing. */
public final class RunBook {
  /** A run with its fleet. */
  public record Listed(FleetId fleet, Run run) {}

  private record Key(FleetId fleet, String runId) {}

  private final Map<Key, RunMarks> runs = new LinkedHashMap<>();
  private final int capacity;
  private Instant latestMark = Instant.EPOCH;

  /** Beyond this many runs, the one first heard of is forgotten. */
  public RunBook(int capacity) {
    this.capacity = capacity;
  }

  public synchronized void add(RunReport report) {
    for (Run mark : report.getRuns()) {
      runs.compute(
          new Key(report.getFleet(), mark.getRunId()),
          (key, known) -> RunMerge.with(known, mark, report.getObservedAt()));
      if (report.getObservedAt().isAfter(latestMark)) {
        latestMark = report.getObservedAt();
      }
      if (runs.size() > capacity) {
        runs.remove(runs.keySet().iterator().next());
      }
    }
  }

  public synchronized List<Listed> all() {
    return runs.entrySet().stream()
        .map(run -> new Listed(run.getKey().fleet(), run.getValue().getRun()))
        .toList();
  }

  synchronized List<FleetId> fleets() {
    return runs.keySet().stream().map(Key::fleet).distinct().toList();
  }

  /**
   * A time for a new mark that outranks all earlier ones, even if their instance's clock is ahead.
   */
  synchronized Instant after(Instant now) {
    return now.isAfter(latestMark) ? now : latestMark.plusMillis(1);
  }
}
