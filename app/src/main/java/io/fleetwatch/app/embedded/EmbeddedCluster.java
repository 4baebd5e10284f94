package io.fleetwatch.app.embedded;

import io.fleetwatch.app.config.Endpoints;
import io.vertx.core.Vertx;

/** A broker and a registry that keep their data in a data folder. */
public final class EmbeddedCluster implements AutoCloseable {
  private final Registry registry;
  private final Broker broker;

  public EmbeddedCluster(Vertx vertx, DataFolder folder) {
    this.registry = new Registry(vertx, folder.resolve("registry.json"), 0);
    this.broker = Broker.start(folder.resolve("kafka"));
    folder.announce(endpoints());
  }

  public Endpoints endpoints() {
    return Endpoints.of(broker.address(), registry.url());
  }

  @Override
  public void close() {
    broker.close();
    registry.close();
  }
}
