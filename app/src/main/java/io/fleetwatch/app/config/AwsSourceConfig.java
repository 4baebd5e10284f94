package io.fleetwatch.app.config;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.aws.AwsDiscovery;
import io.fleetwatch.producers.fleets.aws.AwsFleetSettings;
import io.fleetwatch.producers.fleets.aws.AwsSource;
import io.fleetwatch.producers.fleets.aws.CloudWatchMetric;
import io.fleetwatch.schemas.fleets.FleetId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Fleets and discovery rules on AWS. It takes every entry that no other source owns. */
final class AwsSourceConfig implements SourceConfig {
  private final AwsAccess defaults;
  private final int callsPerSecond;
  private final List<AwsFleetSettings> fleets = new ArrayList<>();
  private final List<AwsDiscovery> rules = new ArrayList<>();

  AwsSourceConfig(Section aws, AwsAccess defaults) {
    this.defaults = defaults;
    this.callsPerSecond =
        aws.integer("calls_per_second", 1, AwsSource.MOST_CALLS_PER_SECOND)
            .orElse(AwsSource.USUAL_CALLS_PER_SECOND);
  }

  @Override
  public boolean ownsFleet(Section entry) {
    return true;
  }

  @Override
  public Optional<FleetId> addFleet(Section entry) {
    Optional<AwsResource> resource = entry.required("resource", AwsSourceConfig::awsResource);
    AwsAccess access = AwsConfig.read(entry).over(defaults);
    FleetOptions options = FleetOptionsConfig.read(entry, AwsSource.USUAL);
    Optional<CloudWatchMetric> load = MetricConfig.load(entry.section("load"));
    Optional<CloudWatchMetric> latency = MetricConfig.latency(entry.section("latency"), resource);
    Optional<CloudWatchMetric> demand = MetricConfig.demand(entry.section("demand"));
    if (entry.has("wake_threshold") && !entry.has("demand")) {
      entry.problem("wake_threshold", "has no effect without demand");
    }
    if (entry.has("load") && !entry.has("load_threshold")) {
      entry.problem(
          "load_threshold", "is required with load, which the alarm's threshold may not fit");
    }
    if (options.slo() != null
        && !entry.has("latency")
        && resource.filter(r -> !r.hasModelLatency()).isPresent()) {
      entry.problem(
          "latency", "is required with slo, since only SageMaker has a metric of its own");
    }
    Optional<AwsFleetSettings> fleet =
        resource.map(
            r ->
                new AwsFleetSettings(
                    r,
                    access,
                    options,
                    load.orElse(null),
                    latency.orElse(null),
                    demand.orElse(null)));
    fleet.ifPresent(fleets::add);
    return fleet.map(f -> f.idIn(Objects.requireNonNullElse(access.region(), "")));
  }

  @Override
  public boolean addRule(Section entry) {
    List<AwsResource.Kind> kinds = entry.list("kinds", AwsSourceConfig::kind);
    Optional<String> name = entry.string("name");
    Map<String, String> tags = entry.properties("tags");
    if (!entry.has("name") && tags.isEmpty()) {
      entry.problem("name", "or tags is required; name: \"*\" finds every fleet");
    }
    if (name.filter(n -> n.matches("(endpoint|inference-component|service)/.*")).isPresent()) {
      entry.problem("name", "must match a bare name, such as chat-*, not a resource id");
    }
    rules.add(
        new AwsDiscovery(
            AwsConfig.read(entry).over(defaults),
            kinds.isEmpty() ? EnumSet.allOf(AwsResource.Kind.class) : EnumSet.copyOf(kinds),
            name.orElse("*"),
            tags,
            FleetOptionsConfig.read(entry, AwsSource.USUAL)));
    return true;
  }

  @Override
  public Optional<FleetSource> source() {
    return fleets.isEmpty() && rules.isEmpty()
        ? Optional.empty()
        : Optional.of(new AwsSource(List.copyOf(fleets), List.copyOf(rules), callsPerSecond));
  }

  private static AwsResource awsResource(String id) {
    return AwsResource.parse(id)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "must be one of " + AwsResource.forms() + ", or have a prometheus block"));
  }

  private static AwsResource.Kind kind(String word) {
    List<AwsResource.Kind> kinds = List.of(AwsResource.Kind.values());
    List<String> words = kinds.stream().map(AwsResource.Kind::word).toList();
    if (!words.contains(word)) {
      throw new IllegalArgumentException("must be among " + String.join(", ", words));
    }
    return kinds.get(words.indexOf(word));
  }
}
