package io.fleetwatch.schemas;

import io.fleetwatch.schemas.fleets.FleetId;

/** A fleet's events are either live or part of an import, whose name is then their namespace. */
public final class Namespaces {
  public static final String LIVE = "live";

  private Namespaces() {}

  public static boolean isLive(FleetId fleet) {
    return fleet.getNamespace().equals(LIVE);
  }
}
