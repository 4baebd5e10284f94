package io.fleetwatch.app.manifests;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.config.Section;
import io.fleetwatch.streams.policies.ModelledHpa;
import io.fleetwatch.streams.policies.ModelledHpa.Sharing;
import io.fleetwatch.streams.policies.ScalingModel;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A HorizontalPodAutoscaler of {@code autoscaling/v2}. */
final class HpaManifest implements PolicyFormat {
  static final String VALUE_IS_A_MEAN =
      "A target of type Value is held against the demand on each ready pod.";

  private record Metric(Sharing sharing, double target, @Nullable String name) {}

  @Override
  public Candidate read(String name, Section document, PolicyContext context) {
    PolicyFormat.passOver(document, "kind status");
    PolicyFormat.oneOf(document, "apiVersion", "autoscaling/v2", "autoscaling/v2beta2");
    refuseAnnotations(document, "autoscaling.alpha.kubernetes.io/");
    Section spec = document.section("spec");
    PolicyFormat.passOver(spec, "scaleTargetRef");
    PolicyFormat.require(spec, "maxReplicas");
    Metric metric = metric(theOnly(spec, "metrics"), context);
    ModelledHpa model =
        new ModelledHpa(
            spec.integer("minReplicas", 1, ScalingModel.MOST_REPLICAS).orElse(1),
            spec.integer("maxReplicas", 1, ScalingModel.MOST_REPLICAS)
                .orElse(ScalingModel.MOST_REPLICAS),
            metric.sharing(),
            metric.target(),
            HpaBehaviorBlock.read(spec),
            context.sync());
    return new Candidate(name, model, metric.name(), assumptionsOf(model));
  }

  @Override
  public boolean set(ObjectNode document, Knob knob, BigDecimal value) {
    ObjectNode spec = document.withObjectProperty("spec");
    switch (knob) {
      case TARGET -> {
        JsonNode metric = spec.at("/metrics/0");
        ObjectNode target =
            (ObjectNode) metric.path(key(metric.path("type").asText())).path("target");
        target.put(amountKey(target.path("type").asText()), value.toPlainString());
      }
      case WINDOW, DOWN_WINDOW -> HpaBehaviorBlock.setWindow(spec, knob, value);
      case MIN -> spec.put("minReplicas", value.toPlainString());
      case MAX -> spec.put("maxReplicas", value.toPlainString());
      case COOLDOWN -> {
        return false;
      }
    }
    return true;
  }

  static List<String> assumptionsOf(ModelledHpa model) {
    String sync = "An HPA syncs every %d s.".formatted(model.sync().toSeconds());
    return model.sharing() == Sharing.READY_PODS ? List.of(sync, VALUE_IS_A_MEAN) : List.of(sync);
  }

  /** Most of the metadata is only names, but some annotations steer the autoscaler. */
  static void refuseAnnotations(Section document, String prefix) {
    document.json("metadata").stream()
        .flatMap(metadata -> metadata.path("annotations").propertyStream())
        .filter(
            note -> note.getKey().startsWith(prefix) && !note.getValue().asText().equals("false"))
        .forEach(
            note -> document.problem("metadata.annotations", note.getKey() + " is not modelled"));
  }

  /** The entry of a list that must have one, or else a stand-in whose problems go unsaid. */
  static Section theOnly(Section spec, String key) {
    if (spec.json(key).filter(list -> list.isArray() && list.size() == 1).isPresent()) {
      return spec.sections(key).get(0);
    }
    spec.problem(key, "must have exactly one entry, since a recording has one demand");
    return new Section(key, JsonNodeFactory.instance.objectNode(), new ArrayList<>());
  }

  private static Metric metric(Section entry, PolicyContext context) {
    PolicyFormat.require(entry, "type");
    String type =
        PolicyFormat.oneOf(
            entry, "type", "External", "Object", "Pods", "Resource", "ContainerResource");
    Section source = entry.section(key(type));
    Section target = source.section("target");
    String name;
    String measure;
    if (type.endsWith("Resource")) {
      PolicyFormat.passOver(source, "container");
      name = source.string("name").orElse("");
      if (!name.equals(context.recorded().getLoadMetric())) {
        source.problem(
            "name",
            "can't be worked out from the recorded demand. If that is its total, say so in the column policy_load_metric");
      }
      measure = PolicyFormat.oneOf(target, "type", "AverageValue", "Utilization");
    } else {
      PolicyFormat.passOver(source, "describedObject");
      PolicyFormat.passOver(source.section("metric"), "selector");
      name = source.section("metric").string("name").orElse(null);
      measure =
          type.equals("Pods")
              ? PolicyFormat.oneOf(target, "type", "AverageValue")
              : PolicyFormat.oneOf(target, "type", "AverageValue", "Value");
    }
    PolicyFormat.require(target, "type");
    Sharing sharing =
        switch (measure) {
          case "Value" -> Sharing.READY_PODS;
          case "Utilization" -> Sharing.UTILIZATION;
          default ->
              type.equals("External") || type.equals("Object")
                  ? Sharing.ALL_PODS
                  : Sharing.EACH_POD;
        };
    double amount =
        target.required(amountKey(measure), HpaBehaviorBlock.quantity(0.001)).orElse(1.0);
    return new Metric(sharing, amount, name);
  }

  private static String amountKey(String measure) {
    return measure.equals("Utilization") ? "averageUtilization" : key(measure);
  }

  /** A type's details stand under its name, with a small first letter. */
  private static String key(String type) {
    return Character.toLowerCase(type.charAt(0)) + type.substring(1);
  }
}
