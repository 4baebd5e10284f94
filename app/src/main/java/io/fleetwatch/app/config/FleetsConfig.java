package io.fleetwatch.app.config;

// OWNER: pollers
public record FleetsConfig() {
  static FleetsConfig read(Section root) {
    return new FleetsConfig();
  }
}
