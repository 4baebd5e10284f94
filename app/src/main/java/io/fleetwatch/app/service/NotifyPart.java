package io.fleetwatch.app.service;

// OWNER: oncall
final class NotifyPart {
  private NotifyPart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
