package io.fleetwatch.app.doctor;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Checks what the {@code poll} role reads: AWS, Prometheus and Data Capture files. */
final class SourceChecks {
  private SourceChecks() {}

  static List<Diagnosis> of(Config config) {
    List<Diagnosis> all = new ArrayList<>();
    for (FleetSettings settings : config.fleets().polled()) {
      try {
        FleetCheck.of(settings, Instant.now()).forEach(result -> all.addAll(diagnoses(result)));
      } catch (IllegalArgumentException noRegion) {
        all.add(Diagnosis.fail("AWS", String.valueOf(noRegion.getMessage())));
      }
    }
    return all.stream().distinct().toList();
  }

  private static List<Diagnosis> diagnoses(FleetCheck.Result result) {
    List<Diagnosis> all = new ArrayList<>();
    if (result.failures().isEmpty() && !result.facts().isEmpty()) {
      all.add(Diagnosis.ok(result.subject(), String.join("; ", result.facts())));
    }
    result.failures().forEach(failure -> all.add(Diagnosis.fail(result.subject(), failure)));
    result.warnings().forEach(warning -> all.add(Diagnosis.warn(result.subject(), warning)));
    return all;
  }
}
