package io.fleetwatch.app.doctor;

import io.fleetwatch.app.config.Config;
import java.util.List;

// OWNER: tap
final class UpstreamChecks {
  private UpstreamChecks() {}

  static List<Diagnosis> of(Config config) {
    return List.of();
  }
}
