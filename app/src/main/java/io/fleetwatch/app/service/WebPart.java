package io.fleetwatch.app.service;

// OWNER: web
final class WebPart {
  private WebPart() {}

  static Part start(Services services) {
    return Part.NONE;
  }
}
