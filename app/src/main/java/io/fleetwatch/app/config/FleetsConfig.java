package io.fleetwatch.app.config;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.schemas.fleets.FleetId;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The {@code aws}, {@code fleets} and {@code discovery} keys.
 *
 * @param aws how to reach AWS, unless an entry says otherwise
 * @param sources those that have an entry
 */
public record FleetsConfig(AwsAccess aws, List<FleetSource> sources) {

  static FleetsConfig read(Section root) {
    AwsAccess aws = AwsConfig.defaults(root.section("aws"));
    // Every source is registered here. An entry goes to the first that owns it.
    List<SourceConfig> sources =
        List.of(
            new KubernetesSourceConfig(root.section("kubernetes")),
            new PrometheusSourceConfig(),
            new AwsSourceConfig(root.section("aws"), aws));
    Set<FleetId> ids = new HashSet<>();
    for (Section entry : root.sections("fleets")) {
      Optional<FleetId> id =
          sources.stream()
              .filter(source -> source.ownsFleet(entry))
              .findFirst()
              .flatMap(source -> source.addFleet(entry));
      if (id.isPresent() && !ids.add(id.get())) {
        entry.problem("resource", "an earlier entry names the same fleet");
      }
    }
    for (Section entry : root.sections("discovery")) {
      for (SourceConfig source : sources) {
        if (source.addRule(entry)) {
          break;
        }
      }
    }
    return new FleetsConfig(aws, sources.stream().flatMap(s -> s.source().stream()).toList());
  }

  /** The fleets that are known by name before any call is made. */
  public List<FleetId> ids() {
    return sources.stream().flatMap(source -> source.named().stream()).toList();
  }
}
