package io.fleetwatch.app.config;

import java.util.List;
import java.util.Optional;

/** The whole configuration. Each part is read by its own record. */
public record Config(
    ClusterConfig cluster,
    StreamsTuning streams,
    HttpConfig http,
    List<DeploymentConfig> deployments,
    FleetsConfig fleets,
    AuditConfig audit,
    LagConfig lag,
    HealthConfig health,
    NotifyConfig notifier,
    ViewsConfig views) {

  static Config read(Section root) {
    return new Config(
        ClusterConfig.read(root),
        StreamsTuning.read(root.section("streams")),
        HttpConfig.read(root.section("http")),
        DeploymentConfig.readAll(root),
        FleetsConfig.read(root),
        AuditConfig.read(root),
        LagConfig.read(root),
        HealthConfig.read(root),
        NotifyConfig.read(root),
        ViewsConfig.read(root));
  }

  public Optional<DeploymentConfig> deployment(String name) {
    return deployments.stream().filter(deployment -> deployment.name().equals(name)).findFirst();
  }
}
