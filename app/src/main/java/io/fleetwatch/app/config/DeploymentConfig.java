package io.fleetwatch.app.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One entry of {@code deployments}: how its server samples, and where its exchanges come from. */
public record DeploymentConfig(
    String name,
    ProfileConfig profile,
    Optional<TapConfig> tap,
    Optional<CanaryConfig> canary,
    Optional<CaptureConfig> capture) {

  static List<DeploymentConfig> readAll(Section root) {
    List<DeploymentConfig> deployments = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Section entry : root.sections("deployments")) {
      Optional<String> name = entry.required("name", Section::text);
      if (name.isPresent() && !names.add(name.get())) {
        entry.problem("name", "another deployment is already called " + name.get());
      }
      deployments.add(read(name.orElse("unnamed"), entry));
    }
    return List.copyOf(deployments);
  }

  private static DeploymentConfig read(String name, Section entry) {
    return new DeploymentConfig(
        name,
        ProfileConfig.read(name, entry),
        block(entry, "tap").flatMap(TapConfig::read),
        block(entry, "canary").flatMap(CanaryConfig::read),
        block(entry, "capture").flatMap(CaptureConfig::read));
  }

  private static Optional<Section> block(Section entry, String key) {
    return Optional.of(entry.section(key)).filter(Section::isPresent);
  }
}
