package io.fleetwatch.app.config;

// OWNER: oncall
public record HealthConfig() {
  static HealthConfig read(Section root) {
    return new HealthConfig();
  }
}
