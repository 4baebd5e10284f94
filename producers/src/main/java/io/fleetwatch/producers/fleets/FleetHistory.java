package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricReport;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/**
 * One fleet's past, as the reports that polling would have published.
 *
 * @param caveats what the source can't know of that time, as sentences for whoever reads findings
 */
public record FleetHistory(
    FleetId fleet,
    List<CapacityReport> capacity,
    List<MetricReport> metrics,
    List<ActivityReport> activities,
    List<String> caveats) {
  public List<SpecificRecord> reports() {
    return Stream.of(capacity, metrics, activities).<SpecificRecord>flatMap(List::stream).toList();
  }
}
