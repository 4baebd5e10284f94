package io.fleetwatch.app.service;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.streams.audit.TokenTopology;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;

/** The Streams application that audits tokens. */
final class AuditApplication {
  private AuditApplication() {}

  static Topology topology(Wire wire, Config config, StreamsConfig streams) {
    return TokenTopology.build(wire, config.audit().settings(), streams);
  }
}
