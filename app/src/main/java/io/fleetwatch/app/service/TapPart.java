package io.fleetwatch.app.service;

// OWNER: tap
final class TapPart {
  private TapPart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
