package io.fleetwatch.app.config;

import io.fleetwatch.schemas.registry.RegistrySettings;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;

/** The client properties that reach a cluster and its registry. They may hold credentials. */
public record Endpoints(Map<String, String> kafka, Map<String, String> registry) {
  public static Endpoints of(String bootstrapServers, String registryUrl) {
    return new Endpoints(
        Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers),
        Map.of(RegistrySettings.URL, registryUrl));
  }

  public String bootstrapServers() {
    return kafka.getOrDefault(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "");
  }

  public String registryUrl() {
    return registry.getOrDefault(RegistrySettings.URL, "");
  }

  @Override
  public String toString() {
    return bootstrapServers();
  }
}
