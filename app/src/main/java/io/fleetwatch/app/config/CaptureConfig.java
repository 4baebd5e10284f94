package io.fleetwatch.app.config;

import java.util.Optional;

// OWNER: pollers
public record CaptureConfig() {
  static Optional<CaptureConfig> read(Section block) {
    return Optional.of(new CaptureConfig());
  }
}
