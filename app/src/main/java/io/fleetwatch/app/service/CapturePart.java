package io.fleetwatch.app.service;

// OWNER: pollers
final class CapturePart {
  private CapturePart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
