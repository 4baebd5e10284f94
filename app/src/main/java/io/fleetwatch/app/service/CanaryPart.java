package io.fleetwatch.app.service;

// OWNER: tap
final class CanaryPart {
  private CanaryPart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
