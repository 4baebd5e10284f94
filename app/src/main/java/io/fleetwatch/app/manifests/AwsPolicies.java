package io.fleetwatch.app.manifests;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.config.Section;
import io.fleetwatch.streams.policies.ModelledAws;
import io.fleetwatch.streams.policies.ModelledAws.Rule;
import io.fleetwatch.streams.policies.ModelledAws.Tracking;
import io.fleetwatch.streams.policies.ScalingModel;
import io.fleetwatch.streams.study.Figures;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** All of one resource's policies, which act together, as {@link AwsDocuments} has joined them. */
final class AwsPolicies implements PolicyFormat {
  @Override
  public Candidate read(String name, Section document, PolicyContext context) {
    List<AwsAlarm> alarms =
        document.sections(AwsDocuments.ALARMS).stream().map(AwsAlarm::read).toList();
    JsonNode alarmsJson = document.json(AwsDocuments.ALARMS).orElseThrow();
    JsonNode policiesJson = document.json(AwsDocuments.POLICIES).orElseThrow();
    boolean unnamed = AwsDocuments.leavesAlarmsUnnamed(policiesJson, alarmsJson);
    List<Rule> rules = new ArrayList<>();
    List<String> metrics = new ArrayList<>();
    List<String> assumptions = new ArrayList<>();
    for (int p = 0; p < policiesJson.size(); p++) {
      List<AwsAlarm> own = new ArrayList<>();
      for (int a = 0; a < alarms.size(); a++) {
        if (unnamed || AwsDocuments.setsOff(alarmsJson.get(a), policiesJson.get(p))) {
          own.add(alarms.get(a));
        }
      }
      AwsPolicy policy =
          new AwsPolicy(document.sections(AwsDocuments.POLICIES).get(p), own, context.recorded());
      rules.addAll(policy.rules);
      metrics.addAll(policy.metrics);
      assumptions.addAll(policy.assumptions);
    }
    if (metrics.stream().anyMatch(metric -> !Candidate.isSameMetric(metric, metrics.get(0)))
        || rules.stream().filter(r -> r.action() instanceof Tracking && r.alarm().above()).count()
            > 1) {
      document.problem(
          AwsDocuments.POLICIES, "must all be on one metric, since a recording has one demand");
    }
    Integer min = context.recorded().getMinCapacity();
    Integer max = context.recorded().getMaxCapacity();
    for (Section target : document.sections(AwsDocuments.TARGETS)) {
      PolicyFormat.passOver(
          target,
          "ServiceNamespace ResourceId ScalableDimension RoleARN CreationTime ScalableTargetARN Tags");
      for (String process : List.of("DynamicScalingIn", "DynamicScalingOut")) {
        PolicyFormat.oneOf(target.section("SuspendedState"), process + "Suspended", "false");
      }
      PolicyFormat.passOver(target.section("SuspendedState"), "ScheduledScalingSuspended");
      min = target.integer("MinCapacity", 0, ScalingModel.MOST_REPLICAS).orElse(min);
      max = target.integer("MaxCapacity", 0, ScalingModel.MOST_REPLICAS).orElse(max);
    }
    if (document.sections(AwsDocuments.TARGETS).size() > 1) {
      document.problem(AwsDocuments.TARGETS, "must have only the target that the policy scales");
    }
    if (min == null || max == null) {
      assumptions.add(
          "An AWS policy's minimum is %d, and its maximum is %s. Append the output of describe-scalable-targets to its file to change that."
              .formatted(requireNonNullElse(min, 1), Objects.toString(max, "unlimited")));
    }
    ModelledAws model =
        new ModelledAws(
            requireNonNullElse(min, 1), requireNonNullElse(max, ScalingModel.MOST_REPLICAS), rules);
    return new Candidate(name, model, metrics.isEmpty() ? null : metrics.get(0), assumptions);
  }

  @Override
  public boolean set(ObjectNode document, Knob knob, BigDecimal value) {
    String text = value.toPlainString();
    JsonNode policies = document.path(AwsDocuments.POLICIES);
    List<ObjectNode> trackers = having(policies, "TargetValue");
    List<ObjectNode> alarms = having(document.path(AwsDocuments.ALARMS), "Threshold");
    switch (knob) {
      case TARGET -> {
        if (trackers.isEmpty()) {
          return edit(
              alarms.stream().filter(AwsAlarm::isHigh).toList(), a -> a.put("Threshold", text));
        }
        // AWS remakes a target's alarms in proportion.
        double ratio = value.doubleValue() / trackers.get(0).path("TargetValue").asDouble();
        trackers.get(0).put("TargetValue", text);
        edit(alarms, alarm -> alarm.put("Threshold", alarm.path("Threshold").asDouble() * ratio));
      }
      case WINDOW, DOWN_WINDOW -> {
        return trackers.isEmpty()
            && edit(
                alarms.stream().filter(a -> AwsAlarm.isHigh(a) == (knob == Knob.WINDOW)).toList(),
                alarm -> setWindow(alarm, value));
      }
      case COOLDOWN -> policies.forEach(policy -> setCooldown((ObjectNode) policy, text));
      case MIN, MAX -> {
        ArrayNode targets = document.withArrayProperty(AwsDocuments.TARGETS);
        ObjectNode target = targets.isEmpty() ? targets.addObject() : (ObjectNode) targets.get(0);
        target.put(knob == Knob.MIN ? "MinCapacity" : "MaxCapacity", text);
      }
    }
    return true;
  }

  private static void setWindow(ObjectNode alarm, BigDecimal seconds) {
    double periods = seconds.doubleValue() / alarm.path("Period").asInt();
    alarm.put("EvaluationPeriods", Figures.number(periods)).remove("DatapointsToAlarm");
  }

  private static void setCooldown(ObjectNode policy, String seconds) {
    if (policy.get(AwsDocuments.TRACKING) instanceof ObjectNode config) {
      config.put("ScaleInCooldown", seconds).put("ScaleOutCooldown", seconds);
    } else if (policy.get(AwsDocuments.STEPS) instanceof ObjectNode config) {
      config.put("Cooldown", seconds);
    } else {
      policy.put("EstimatedInstanceWarmup", seconds);
    }
  }

  private static List<ObjectNode> having(JsonNode tree, String key) {
    return tree.findParents(key).stream().map(ObjectNode.class::cast).toList();
  }

  private static boolean edit(List<ObjectNode> nodes, Consumer<ObjectNode> edit) {
    nodes.forEach(edit);
    return !nodes.isEmpty();
  }
}
