package io.fleetwatch.app.config;

// OWNER: oncall
public record NotifyConfig() {
  static NotifyConfig read(Section root) {
    return new NotifyConfig();
  }
}
