package io.fleetwatch.app.config;

import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.kubernetes.ClusterAccess;
import io.fleetwatch.producers.fleets.kubernetes.HpaDiscovery;
import io.fleetwatch.producers.fleets.kubernetes.HpaFleet;
import io.fleetwatch.producers.fleets.kubernetes.HpaSettings;
import io.fleetwatch.producers.fleets.kubernetes.KubernetesSource;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fleets named by {@code hpa}, and rules with a {@code namespace} or {@code labels}. */
final class KubernetesSourceConfig implements SourceConfig {
  private static final String NAMESPACE = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
  private static final String NAME = "[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?";
  private static final String LABEL = "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?";

  /** The keys that the {@code kubernetes} block has for all entries, and an entry for itself. */
  private record Cluster(
      ClusterAccess access, @Nullable String name, Duration syncPeriod, double tolerance) {
    Cluster overriddenBy(Section section) {
      return new Cluster(
          new ClusterAccess(
              section.optional("kubeconfig", Section::readable).orElse(access.kubeconfig()),
              section.string("context").orElse(access.context())),
          // An entry with a context of its own is not in the cluster that the block names.
          section.string("cluster").or(() -> section.string("context")).orElse(name),
          FleetOptionsConfig.wholeSeconds(section, "sync_period", Duration.ofMinutes(5))
              .orElse(syncPeriod),
          section.number("tolerance", 0, 1).orElse(tolerance));
    }
  }

  private final Cluster defaults;
  private final List<HpaFleet> fleets = new ArrayList<>();
  private final List<HpaDiscovery> rules = new ArrayList<>();

  KubernetesSourceConfig(Section block) {
    this.defaults =
        new Cluster(
                new ClusterAccess(null, null),
                null,
                HpaSettings.USUAL_SYNC_PERIOD,
                HpaSettings.USUAL_TOLERANCE)
            .overriddenBy(block);
  }

  @Override
  public boolean ownsFleet(Section entry) {
    return entry.has("hpa");
  }

  @Override
  public Optional<FleetId> addFleet(Section entry) {
    Optional<String> hpa =
        entry.required(
            "hpa", matching(NAMESPACE + "/" + NAME, "must be NAMESPACE/NAME, such as llm/chat"));
    HpaSettings settings = settings(entry, EnumSet.of(Signal.LATENCY, Signal.DEMAND));
    if (settings.options().slo() != null && !entry.section("prometheus").has("latency")) {
      entry.section("prometheus").problem("latency", "is required with slo");
    }
    Optional<HpaFleet> fleet =
        hpa.map(text -> text.split("/", 2))
            .map(parts -> new HpaFleet(parts[0], parts[1], settings));
    fleet.ifPresent(fleets::add);
    return fleet.map(HpaFleet::id);
  }

  @Override
  public boolean addRule(Section entry) {
    if (!entry.has("namespace") && !entry.has("labels")) {
      return false;
    }
    Optional<String> namespace =
        entry.required(
            "namespace", matching("\\*|" + NAMESPACE, "must be a namespace, or \"*\" for all"));
    Map<String, String> labels = entry.properties("labels");
    labels.forEach(
        (key, value) -> {
          if (!key.matches("(%s/)?%s".formatted(NAME, LABEL))
              || !value.matches("(%s)?".formatted(LABEL))) {
            entry.problem("labels", "must be Kubernetes labels, each with one exact value");
          }
        });
    HpaSettings settings = settings(entry, EnumSet.noneOf(Signal.class));
    if (settings.options().slo() != null) {
      entry.problem("slo", "needs a latency query, so name that HPA in fleets");
    }
    rules.add(
        new HpaDiscovery(namespace.filter(n -> !n.equals("*")).orElse(null), labels, settings));
    return true;
  }

  @Override
  public Optional<FleetSource> source() {
    return fleets.isEmpty() && rules.isEmpty()
        ? Optional.empty()
        : Optional.of(new KubernetesSource(List.copyOf(fleets), List.copyOf(rules)));
  }

  private HpaSettings settings(Section entry, Set<Signal> signals) {
    Cluster cluster = defaults.overriddenBy(entry);
    Section block = entry.section("prometheus");
    Map<String, String> seriesLabels = block.properties("labels");
    if (!seriesLabels.keySet().stream().allMatch(name -> name.matches("[A-Za-z_]\\w*"))) {
      block.problem("labels", "must have the names of Prometheus labels as its keys");
    }
    return new HpaSettings(
        cluster.access(),
        Objects.requireNonNullElse(cluster.name(), ""),
        cluster.syncPeriod(),
        cluster.tolerance(),
        FleetOptionsConfig.read(entry, KubernetesSource.USUAL),
        block.isPresent() ? PrometheusSourceConfig.signals(block, signals).orElse(null) : null,
        seriesLabels);
  }

  private static Function<String, String> matching(String pattern, String requirement) {
    return text -> {
      if (!text.matches(pattern)) {
        throw new IllegalArgumentException(requirement);
      }
      return text;
    };
  }
}
