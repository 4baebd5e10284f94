package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.schemas.fleets.FleetId;

/** The fleet that one HPA scales. */
public record HpaFleet(String namespace, String name, HpaSettings settings) {
  public FleetId id() {
    return FleetId.newBuilder().setRegion(settings.cluster()).setResource(resource()).build();
  }

  String resource() {
    return namespace + "/" + name;
  }
}
