package io.fleetwatch.app.service;

import io.fleetwatch.app.embedded.EmbeddedCluster;
import java.util.Optional;

/** The embedded broker and registry. */
record BrokerPart(EmbeddedCluster.Session session) implements Part {
  private static final Supervisor.Description DESCRIPTION =
      new Supervisor.Description(
          "broker",
          "embedded broker",
          "nothing is recorded or judged and no alert is sent",
          "Check that the data folder's disk has room and can be written. Fleetwatch keeps trying to start the broker, and the tap keeps relaying.");

  static Part start(Services services, EmbeddedCluster cluster) {
    return new Supervisor(DESCRIPTION, services, failed -> new BrokerPart(cluster.start(failed)));
  }

  @Override
  public Optional<String> waitingFor() {
    return session.isUp() ? Optional.empty() : Optional.of("the embedded broker");
  }

  @Override
  public void close() {
    session.close();
  }
}
