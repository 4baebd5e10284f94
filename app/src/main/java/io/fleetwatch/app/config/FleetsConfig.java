package io.fleetwatch.app.config;

import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.fleets.AwsResource;
import io.fleetwatch.producers.fleets.CloudWatchMetric;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetSettings;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.streams.lag.FleetAlertSettings;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The {@code aws}, {@code fleets} and {@code discovery} keys.
 *
 * @param aws how to reach AWS, unless an entry says otherwise
 * @param polled the named fleets, and then the discovery rules
 */
public record FleetsConfig(AwsAccess aws, List<FleetSettings> polled) {

  static FleetsConfig read(Section root) {
    AwsAccess aws = AwsConfig.defaults(root.section("aws"));
    List<FleetSettings> polled = new ArrayList<>();
    Set<FleetId> ids = new HashSet<>();
    for (Section entry : root.sections("fleets")) {
      Optional<FleetSettings> fleet =
          entry.has("prometheus") ? onPrometheus(entry) : onAws(entry, aws);
      if (fleet.isPresent() && !ids.add(idOf(fleet.get()))) {
        entry.problem("resource", "an earlier entry names the same fleet");
      }
      fleet.ifPresent(polled::add);
    }
    root.sections("discovery").forEach(entry -> polled.add(discovery(entry, aws)));
    return new FleetsConfig(aws, List.copyOf(polled));
  }

  /** The named fleets, but for those whose region is left to the SDK's environment. */
  public List<FleetId> ids() {
    return polled.stream()
        .filter(
            fleet ->
                fleet instanceof FleetSettings.Prometheus
                    || (fleet instanceof FleetSettings.Aws named
                        && named.access().region() != null))
        .map(FleetsConfig::idOf)
        .toList();
  }

  private static FleetId idOf(FleetSettings named) {
    return named instanceof FleetSettings.Aws fleet
        ? fleet.idIn(Objects.requireNonNullElse(fleet.access().region(), ""))
        : ((FleetSettings.Prometheus) named).id();
  }

  private static Optional<FleetSettings> onAws(Section entry, AwsAccess defaults) {
    Optional<AwsResource> resource = entry.required("resource", FleetsConfig::awsResource);
    AwsAccess access = AwsConfig.read(entry).over(defaults);
    FleetOptions options = options(entry, FleetOptions.AWS);
    Optional<CloudWatchMetric> load = MetricConfig.load(entry.section("load"));
    Optional<CloudWatchMetric> latency = MetricConfig.latency(entry.section("latency"), resource);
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
    return resource.map(
        r -> new FleetSettings.Aws(r, access, options, load.orElse(null), latency.orElse(null)));
  }

  private static Optional<FleetSettings> onPrometheus(Section entry) {
    Optional<String> resource = entry.required("resource", Section::text);
    String cluster = entry.string("cluster").orElse("");
    FleetOptions options = options(entry, FleetOptions.PROMETHEUS);
    Section source = entry.section("prometheus");
    Optional<URI> url = source.required("url", FleetsConfig::serverUrl);
    Map<String, String> headers = source.properties("headers");
    headers.forEach(
        (name, value) -> {
          // The HTTP client's own complaint would quote the value.
          if (!name.matches("[\\w-]+") || !value.matches("[ -~]*")) {
            source.problem("headers." + name, "must be an HTTP header, in ASCII on one line");
          }
        });
    String desired = source.required("desired", Section::text).orElse("");
    String ready = source.required("ready", Section::text).orElse("");
    String max = source.string("max").orElse(null);
    String load = source.string("load").orElse(null);
    String latency = source.string("latency").orElse(null);
    if (source.has("load") != entry.has("load_threshold")) {
      entry.problem("load_threshold", "goes together with prometheus.load; give both or neither");
    }
    if (options.slo() != null && !source.has("latency")) {
      source.problem("latency", "is required with slo");
    }
    return resource.flatMap(
        name ->
            url.map(
                u ->
                    new FleetSettings.Prometheus(
                        name,
                        cluster,
                        new FleetSettings.Server(u, headers),
                        desired,
                        ready,
                        max,
                        load,
                        latency,
                        options)));
  }

  private static FleetSettings discovery(Section entry, AwsAccess defaults) {
    List<AwsResource.Kind> kinds = entry.list("kinds", FleetsConfig::kind);
    Optional<String> name = entry.string("name");
    Map<String, String> tags = entry.properties("tags");
    if (!entry.has("name") && tags.isEmpty()) {
      entry.problem("name", "or tags is required; name: \"*\" finds every fleet");
    }
    if (name.filter(n -> n.matches("(endpoint|inference-component|service)/.*")).isPresent()) {
      entry.problem("name", "must match a bare name, such as chat-*, not a resource id");
    }
    return new FleetSettings.Discovery(
        AwsConfig.read(entry).over(defaults),
        kinds.isEmpty() ? EnumSet.allOf(AwsResource.Kind.class) : EnumSet.copyOf(kinds),
        name.orElse("*"),
        tags,
        options(entry, FleetOptions.AWS));
  }

  private static FleetOptions options(Section entry, FleetOptions usual) {
    return new FleetOptions(
        wholeSeconds(entry, "poll_interval", Duration.ofMinutes(5)).orElse(usual.pollInterval()),
        wholeSeconds(
                entry,
                "metric_interval",
                FleetAlertSettings.LONGEST_METRIC_INTERVAL,
                ", since alerts take a longer gap for metrics that have stopped")
            .orElse(usual.metricInterval()),
        wholeSeconds(entry, "metric_lateness", Duration.ofHours(1)).orElse(usual.metricLateness()),
        entry.duration("max_decision_lag").orElse(null),
        entry.duration("slo").orElse(null),
        entry.number("load_threshold", 0, Double.MAX_VALUE).orElse(null),
        entry.string("policy").orElse(null));
  }

  private static Optional<Duration> wholeSeconds(Section entry, String key, Duration most) {
    return wholeSeconds(entry, key, most, "");
  }

  private static Optional<Duration> wholeSeconds(
      Section entry, String key, Duration most, String why) {
    return entry.optional(
        key,
        text -> {
          Duration duration = Durations.parse(text);
          if (duration.isZero() || duration.toNanosPart() != 0 || duration.compareTo(most) > 0) {
            throw new IllegalArgumentException(
                "must be whole seconds, from 1s to " + most.toMinutes() + "m" + why);
          }
          return duration;
        });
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

  private static URI serverUrl(String text) {
    URI url = Section.url(text);
    if (url.getUserInfo() != null || url.getQuery() != null || url.getFragment() != null) {
      throw new IllegalArgumentException(
          "must hold no login or query; send credentials in headers");
    }
    return url;
  }
}
