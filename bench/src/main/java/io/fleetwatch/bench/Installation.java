package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.registry.RegistryClient;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** One set of Fleetwatch's topics on the benchmark's broker. */
record Installation(String bootstrap, String registry, String prefix) {
  Wire wire() {
    return Wire.of(new Topics(prefix), new RegistryClient(Map.of("schema.registry.url", registry)));
  }

  /** A new map, to which a client adds its own properties. */
  Map<String, Object> kafka() {
    return new HashMap<>(Map.of("bootstrap.servers", bootstrap));
  }

  Admin admin() {
    return Admin.create(kafka());
  }

  /** A topic that only a baseline uses. */
  String extra(String name) {
    return prefix + "." + name;
  }
}
