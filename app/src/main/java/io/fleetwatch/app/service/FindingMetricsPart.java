package io.fleetwatch.app.service;

// OWNER: oncall
final class FindingMetricsPart {
  private FindingMetricsPart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
