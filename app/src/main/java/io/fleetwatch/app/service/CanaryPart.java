package io.fleetwatch.app.service;

import io.fleetwatch.app.config.CanaryConfig;
import io.fleetwatch.app.config.DeploymentConfig;
import io.fleetwatch.app.probe.Canary;
import io.fleetwatch.producers.probe.Destination;
import java.util.List;

/**
 * Every deployment's canary. A server that is down is a finding of theirs, not a reason to be
 * unready.
 */
final class CanaryPart {
  private CanaryPart() {}

  static Part start(Services services) {
    List<Canary> canaries =
        services.config().deployments().stream()
            .flatMap(
                deployment ->
                    deployment.canary().map(canary -> start(services, deployment, canary)).stream())
            .toList();
    return () -> canaries.forEach(Canary::close);
  }

  private static Canary start(Services services, DeploymentConfig deployment, CanaryConfig canary) {
    Destination destination = canary.destination().apply(services.config().fleets().aws());
    return new Canary(
        deployment.profile().profile(),
        new Canary.Schedule(
            destination,
            canary.plan(),
            canary.every(),
            canary.compareReplicas() ? canary.driftRule() : null),
        services.sink(),
        services.meters(),
        services.clock());
  }
}
