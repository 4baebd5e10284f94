package io.fleetwatch.app.manifests;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.config.Section;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import io.fleetwatch.streams.policies.ModelledKeda;
import io.fleetwatch.streams.policies.ScalingModel;
import java.math.BigDecimal;
import java.util.Map;

/** A KEDA ScaledObject. */
final class KedaManifest implements PolicyFormat {
  private static final int USUAL_MAX = 100;
  private static final int LONGEST_SECONDS = 30 * 86_400;

  /**
   * A type of trigger that only compares one number with a target.
   *
   * @param source the keys that say where the number comes from
   */
  private record Scaler(String target, String activation, String source) {}

  private static final Map<String, Scaler> SCALERS =
      Map.of(
          "prometheus",
          new Scaler(
              "threshold",
              "activationThreshold",
              "serverAddress query metricName namespace customHeaders queryParameters ignoreNullValues unsafeSsl authModes timeout awsRegion cortexOrgID"),
          "metrics-api",
          new Scaler(
              "targetValue",
              "activationTargetValue",
              "url format valueLocation unsafeSsl authMode method keyParamName timeout"),
          "aws-sqs-queue",
          new Scaler(
              "queueLength",
              "activationQueueLength",
              "queueURL queueURLFromEnv awsRegion awsEndpoint identityOwner scaleOnInFlight scaleOnDelayed"));

  @Override
  public Candidate read(String name, Section document, PolicyContext context) {
    PolicyFormat.passOver(document, "kind status");
    PolicyFormat.oneOf(document, "apiVersion", "keda.sh/v1alpha1");
    HpaManifest.refuseAnnotations(document, "autoscaling.keda.sh/");
    Section spec = document.section("spec");
    PolicyFormat.passOver(spec, "scaleTargetRef");
    PolicyFormat.refuse(spec, "fallback");
    PolicyFormat.oneOf(spec, "initialCooldownPeriod", "0");
    PolicyFormat.oneOf(spec, "idleReplicaCount", "0");
    Section advanced = spec.section("advanced");
    PolicyFormat.passOver(advanced, "restoreToOriginalReplicaCount");
    // KEDA writes an empty block into every ScaledObject that has `advanced`.
    if (advanced.json("scalingModifiers").filter(block -> !block.isEmpty()).isPresent()) {
      PolicyFormat.refuse(advanced, "scalingModifiers");
    }
    Section config = advanced.section("horizontalPodAutoscalerConfig");
    PolicyFormat.passOver(config, "name");

    Section trigger = HpaManifest.theOnly(spec, "triggers");
    PolicyFormat.passOver(trigger, "name authenticationRef metadata");
    PolicyFormat.require(trigger, "type");
    PolicyFormat.oneOf(trigger, "useCachedMetrics", "false");
    PolicyFormat.oneOf(trigger, "type", SCALERS.keySet().stream().sorted().toArray(String[]::new));
    Scaler scaler = SCALERS.get(trigger.json("type").map(JsonNode::asText).orElse(""));
    double target = 1;
    double activation = 0;
    if (scaler != null) {
      Section metadata = trigger.section("metadata");
      PolicyFormat.passOver(metadata, scaler.source());
      PolicyFormat.require(metadata, scaler.target());
      target = metadata.number(scaler.target(), 0.001, Double.MAX_VALUE).orElse(target);
      activation = metadata.number(scaler.activation(), 0, Double.MAX_VALUE).orElse(activation);
    }
    boolean isValue =
        PolicyFormat.oneOf(trigger, "metricType", "AverageValue", "Value").equals("Value");
    int min = spec.integer("minReplicaCount", 0, ScalingModel.MOST_REPLICAS).orElse(0);
    ModelledHpa hpa =
        new ModelledHpa(
            Math.max(1, min),
            spec.integer("maxReplicaCount", 1, ScalingModel.MOST_REPLICAS).orElse(USUAL_MAX),
            isValue ? Sharing.READY_PODS : Sharing.ALL_PODS,
            target,
            HpaBehaviorBlock.read(config),
            context.sync());
    ModelledKeda model =
        new ModelledKeda(
            hpa,
            min == 0 || spec.has("idleReplicaCount"),
            activation,
            PolicyFormat.seconds(
                spec, "pollingInterval", 1, LONGEST_SECONDS, ModelledKeda.USUAL_POLLING),
            PolicyFormat.seconds(
                spec, "cooldownPeriod", 0, LONGEST_SECONDS, ModelledKeda.USUAL_COOLDOWN));
    return new Candidate(name, model, null, HpaManifest.assumptionsOf(hpa));
  }

  @Override
  public boolean set(ObjectNode document, Knob knob, BigDecimal value) {
    ObjectNode spec = document.withObjectProperty("spec");
    switch (knob) {
      case TARGET -> {
        JsonNode trigger = spec.at("/triggers/0");
        Scaler scaler = requireNonNull(SCALERS.get(trigger.path("type").asText()));
        trigger.withObjectProperty("metadata").put(scaler.target(), value.toPlainString());
      }
      case WINDOW, DOWN_WINDOW ->
          HpaBehaviorBlock.setWindow(
              spec.withObjectProperty("advanced")
                  .withObjectProperty("horizontalPodAutoscalerConfig"),
              knob,
              value);
      case COOLDOWN -> spec.put("cooldownPeriod", value.toPlainString());
      case MIN -> spec.put("minReplicaCount", value.toPlainString());
      case MAX -> spec.put("maxReplicaCount", value.toPlainString());
    }
    return true;
  }
}
