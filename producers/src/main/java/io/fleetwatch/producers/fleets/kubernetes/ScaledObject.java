package io.fleetwatch.producers.fleets.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.fleets.kubernetes.ApiObject.Condition;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** KEDA's owner of an HPA. It scales from and to zero itself, and leaves the rest to the HPA. */
record ScaledObject(ApiObject object) {
  /** None, where KEDA is not installed. */
  static List<ScaledObject> list(ApiServer api, @Nullable String namespace, String selector) {
    return api.resourceOf("keda.sh/v1alpha1", "ScaledObject").stream()
        .flatMap(resource -> api.list(resource, namespace, selector).stream())
        .map(ScaledObject::new)
        .toList();
  }

  /** The name that its HPA has, or will have. */
  String hpaName() {
    String own = object.text("/spec/advanced/horizontalPodAutoscalerConfig/name");
    return own.isEmpty() ? "keda-hpa-" + object.name() : own;
  }

  boolean paused() {
    return !annotation("paused-replicas").isEmpty() || Boolean.parseBoolean(annotation("paused"));
  }

  /** Whether a trigger is over its activation threshold. */
  boolean active() {
    return object.condition("Active").isTrue();
  }

  /** Whether it feeds the HPA made-up values, because its triggers fail. */
  boolean fallsBack() {
    return object.condition("Fallback").isTrue();
  }

  /** The count that it keeps while no trigger is active. */
  int idleCount() {
    JsonNode spec = object.json().path("spec");
    return spec.path("idleReplicaCount").asInt(spec.path("minReplicaCount").asInt());
  }

  /** Of its formula, or else of its first trigger. Each scaler has its own name for the key. */
  @Nullable Double activationThreshold() {
    JsonNode modifiers = object.json().at("/spec/advanced/scalingModifiers");
    JsonNode keys =
        modifiers.has("formula") ? modifiers : object.json().at("/spec/triggers/0/metadata");
    return keys.propertyStream()
        .filter(key -> key.getKey().startsWith("activation"))
        .map(key -> key.getValue().asDouble(Double.NaN))
        .filter(Double::isFinite)
        .findFirst()
        .orElse(null);
  }

  Optional<Hold> hold() {
    Condition ready = object.condition("Ready");
    if (paused() || Boolean.parseBoolean(annotation("paused-scale-out"))) {
      return Optional.of(
          new Hold(
              AutoscalerReason.SUSPENDED,
              "ScaledObject %s is paused by an autoscaling.keda.sh annotation"
                  .formatted(object.name())));
    } else if (fallsBack()) {
      return Hold.of(AutoscalerReason.METRIC_UNAVAILABLE, object.condition("Fallback"));
    } else if (ready.isFalse()) {
      boolean blind = ready.reason().equals("TriggerError");
      return Hold.of(
          blind ? AutoscalerReason.METRIC_UNAVAILABLE : AutoscalerReason.CANNOT_SCALE, ready);
    }
    return Optional.empty();
  }

  private String annotation(String name) {
    return object.json().at("/metadata/annotations").path("autoscaling.keda.sh/" + name).asText();
  }
}
