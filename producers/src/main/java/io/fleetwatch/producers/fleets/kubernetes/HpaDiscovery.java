package io.fleetwatch.producers.fleets.kubernetes;

import static java.util.stream.Collectors.joining;

import io.fleetwatch.schemas.fleets.FleetId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the HPAs that have all of some labels.
 *
 * @param namespace null for all
 */
public record HpaDiscovery(
    @Nullable String namespace, Map<String, String> labels, HpaSettings settings) {

  /** KEDA deletes the HPA of a paused ScaledObject, whose fleet is still there. */
  List<HpaFleet> find(ApiServer api) {
    String selector =
        labels.entrySet().stream().map(e -> e.getKey() + "=" + e.getValue()).collect(joining(","));
    Stream<HpaFleet> running =
        api.list(ApiResource.HPAS, namespace, selector).stream()
            .map(hpa -> new HpaFleet(hpa.namespace(), hpa.name(), settings));
    Stream<HpaFleet> paused =
        ScaledObject.list(api, namespace, selector).stream()
            .filter(ScaledObject::paused)
            .map(keda -> new HpaFleet(keda.object().namespace(), keda.hpaName(), settings));
    return Stream.concat(running, paused).distinct().toList();
  }

  boolean mayFind(FleetId fleet) {
    return fleet.getAccount().isEmpty()
        && fleet.getRegion().equals(settings.cluster())
        && fleet.getResource().matches((namespace == null ? "[^/]+" : namespace) + "/[^/]+");
  }

  String describe() {
    return "HPAs in "
        + (namespace == null ? "any namespace" : "namespace " + namespace)
        + (labels.isEmpty() ? "" : " with labels " + labels);
  }
}
