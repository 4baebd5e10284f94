package io.fleetwatch.app.doctor;

import io.fleetwatch.app.config.Config;
import java.util.List;

// OWNER: pollers
final class SourceChecks {
  private SourceChecks() {}

  static List<Diagnosis> of(Config config) {
    return List.of();
  }
}
