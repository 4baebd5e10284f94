package io.fleetwatch.app.config;

// OWNER: web
public record ViewsConfig() {
  static ViewsConfig read(Section root) {
    return new ViewsConfig();
  }
}
