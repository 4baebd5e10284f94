package io.fleetwatch.app.service;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.streams.alerts.DeadLetterWatch;
import io.fleetwatch.streams.lag.LagTopology;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;

/** The Streams application that measures decision lag, which also watches the dead letters. */
final class LagApplication {
  private LagApplication() {}

  static Topology topology(Wire wire, Config config, StreamsConfig streams) {
    StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(streams));
    LagTopology.addTo(builder, wire, config.lag().settings());
    DeadLetterWatch.addTo(builder, wire, config.health().deadLetters());
    return builder.build();
  }
}
