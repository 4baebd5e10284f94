package io.fleetwatch.app.report;

import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.Reports;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import java.time.Instant;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one fleet over {@code [from, to)}, from files or from its source.
 *
 * @param reports records of the five fleet topics
 * @param pricePerHour of one instance, if the input states it
 * @param caveats what the input can't show, as sentences
 */
public record FleetPast(
    FleetId fleet,
    Instant from,
    Instant to,
    List<SpecificRecord> reports,
    @Nullable Double pricePerHour,
    List<String> caveats) {

  public static FleetPast of(FleetHistory history, Instant from, Instant to) {
    return new FleetPast(history.fleet(), from, to, history.reports(), null, history.caveats());
  }

  public static FleetPast of(Recording recording) {
    List<Run> runs = recording.runs();
    List<Double> prices = runs.stream().map(Run::getPricePerHour).distinct().toList();
    return new FleetPast(
        recording.fleet(),
        recording.start(),
        recording.end(),
        Reports.of(recording),
        prices.size() == 1 ? prices.get(0) : null,
        runs.isEmpty()
            ? List.of()
            : List.of(
                "An alert is a warning while a run lasts, and pages only if it outlasts the run, as in the live service."));
  }
}
