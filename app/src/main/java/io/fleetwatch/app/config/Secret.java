package io.fleetwatch.app.config;

/** A credential that stays out of logs and messages. */
public record Secret(String reveal) {
  @Override
  public String toString() {
    return "****";
  }
}
