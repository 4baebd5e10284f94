package io.fleetwatch.app.config;

// OWNER: lag
public record LagConfig() {
  static LagConfig read(Section root) {
    return new LagConfig();
  }
}
