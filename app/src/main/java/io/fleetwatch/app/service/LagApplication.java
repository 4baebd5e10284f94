package io.fleetwatch.app.service;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.schemas.Wire;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;

// OWNER: lag
final class LagApplication {
  private LagApplication() {}

  static Topology topology(Wire wire, Config config, StreamsConfig streams) {
    return new Topology();
  }
}
