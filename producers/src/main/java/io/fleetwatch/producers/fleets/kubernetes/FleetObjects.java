package io.fleetwatch.producers.fleets.kubernetes;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster holds of one fleet, as just read.
 *
 * @param hpa null while KEDA has none, as when it is paused
 */
record FleetObjects(
    HpaFleet fleet, @Nullable Hpa hpa, @Nullable ScaledObject keda, ScaleTarget target) {
  private static final int MOST_FURTHER_RULES = 16;

  /** The target is read last, so that its count is never older than the HPA's account of it. */
  static FleetObjects read(ApiServer api, HpaFleet fleet) {
    Optional<Hpa> found = api.get(ApiResource.HPAS, fleet.namespace(), fleet.name()).map(Hpa::new);
    if (found.isEmpty()) {
      ScaledObject keda = ownerOfAbsent(api, fleet);
      return new FleetObjects(fleet, null, keda, ScaleTarget.read(api, keda.object()));
    }
    Hpa hpa = found.get();
    ScaledObject keda =
        hpa.scaledObjectName()
            .flatMap(name -> api.get(ApiResource.SCALED_OBJECTS, fleet.namespace(), name))
            .map(ScaledObject::new)
            .orElse(null);
    return new FleetObjects(fleet, hpa, keda, ScaleTarget.read(api, hpa.object()));
  }

  private static ScaledObject ownerOfAbsent(ApiServer api, HpaFleet fleet) {
    String advice = "List them with kubectl -n %s get hpa".formatted(fleet.namespace());
    for (ScaledObject keda : ScaledObject.list(api, fleet.namespace(), "")) {
      if (keda.hpaName().equals(fleet.name())) {
        return keda;
      } else if (keda.object().name().equals(fleet.name())) {
        advice = "For that ScaledObject, write hpa: " + fleet.namespace() + "/" + keda.hpaName();
      }
    }
    throw new PollException("%s has no HPA %s. %s".formatted(api, fleet.resource(), advice));
  }

  /** By their collections, the names of the objects whose changes matter. */
  Map<ApiResource.InNamespace, String> watched() {
    Map<ApiResource.InNamespace, String> names = new LinkedHashMap<>();
    names.put(ApiResource.HPAS.in(fleet.namespace()), fleet.name());
    names.put(target.object().collection(), target.object().name());
    if (keda != null) {
      names.put(keda.object().collection(), keda.object().name());
    }
    return names;
  }

  /** The first is the fleet's load, and the rest are its further rules. */
  List<HpaMetric> metrics() {
    return hpa == null ? List.of() : hpa.metrics().stream().limit(1 + MOST_FURTHER_RULES).toList();
  }

  Optional<Hold> hold() {
    if (keda != null && (keda.hold().isPresent() || (hpa != null && hpa.isOffAtZero()))) {
      return keda.hold();
    }
    return hpa == null ? Optional.empty() : hpa.hold();
  }

  /** The cluster's word on each matter, unless configuration has its own. */
  FleetPolicy policy() {
    FleetOptions options = fleet.settings().options();
    FleetPolicy.Builder policy = options.configuredPolicy().setPlatform(Platform.KUBERNETES);
    policy.setName(Objects.requireNonNullElse(options.policy(), fleet.name()));
    if (hpa != null) {
      policy
          .setMinCapacity(hpa.min())
          .setMaxCapacity(hpa.max())
          .setStabilizationSeconds(hpa.stabilizationSeconds())
          .setCooldownSeconds(hpa.cooldownSeconds());
      addRules(policy, hpa.tolerance(fleet.settings().tolerance()));
    }
    if (keda != null) {
      policy.setMinCapacity(keda.idleCount());
      if (options.wakeThreshold() == null) {
        policy.setWakeThreshold(keda.activationThreshold());
      }
    }
    return policy.build();
  }

  private void addRules(FleetPolicy.Builder policy, BigDecimal tolerance) {
    List<HpaMetric> metrics = metrics();
    if (metrics.isEmpty()) {
      return;
    }
    HpaMetric main = metrics.get(0);
    policy
        .setLoadMetric(main.name())
        .setLoadThreshold(
            Objects.requireNonNullElse(policy.getLoadThreshold(), main.threshold(tolerance)))
        .setLoadCountsDesired(main.countsDesired())
        .setFurtherRules(
            metrics.stream()
                .skip(1)
                .map(
                    metric ->
                        ScaleOutRule.newBuilder()
                            .setName(metric.name())
                            .setMetric(metric.name())
                            .setThreshold(metric.threshold(tolerance))
                            .setLoadCountsDesired(metric.countsDesired())
                            .build())
                .toList());
  }
}
