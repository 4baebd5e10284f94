package io.fleetwatch.app.config;

// OWNER: readers
public record ProfileConfig() {
  static ProfileConfig read(String name, Section deployment) {
    return new ProfileConfig();
  }
}
