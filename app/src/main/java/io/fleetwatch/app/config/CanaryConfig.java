package io.fleetwatch.app.config;

import java.util.Optional;

// OWNER: tap
public record CanaryConfig() {
  static Optional<CanaryConfig> read(Section block) {
    return Optional.of(new CanaryConfig());
  }
}
