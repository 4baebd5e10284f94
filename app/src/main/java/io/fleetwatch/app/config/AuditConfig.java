package io.fleetwatch.app.config;

// OWNER: audit
public record AuditConfig() {
  static AuditConfig read(Section root) {
    return new AuditConfig();
  }
}
