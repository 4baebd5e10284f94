package io.fleetwatch.app.service;

import org.apache.kafka.streams.KafkaStreams;

// OWNER: oncall
final class HealthMeters {
  private HealthMeters() {}

  /** Called once for every instance, whatever its roles. */
  static Part ofProcess(Services services) {
    return Part.NONE;
  }

  /** Called for each Streams application ("audit", "lag") before it starts. */
  static Part ofStreams(Services services, String application, KafkaStreams streams) {
    return Part.NONE;
  }
}
