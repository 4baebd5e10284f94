package io.fleetwatch.app.service;

// OWNER: pollers
final class PollPart {
  private PollPart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
