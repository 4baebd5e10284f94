package io.fleetwatch.app.config;

import java.util.Optional;

// OWNER: tap
public record TapConfig() {
  static Optional<TapConfig> read(Section block) {
    return Optional.of(new TapConfig());
  }
}
