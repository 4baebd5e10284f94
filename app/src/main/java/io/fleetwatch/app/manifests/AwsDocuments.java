package io.fleetwatch.app.manifests;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.UserError;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Joins what the AWS CLI takes and gives into one document, shaped as its describe calls answer.
 */
final class AwsDocuments {
  static final String POLICIES = "ScalingPolicies";
  static final String ALARMS = "MetricAlarms";
  static final String TARGETS = "ScalableTargets";
  static final String TRACKING = "TargetTrackingScalingPolicyConfiguration";
  static final String EC2_TRACKING = "TargetTrackingConfiguration";
  static final String STEPS = "StepScalingPolicyConfiguration";

  private AwsDocuments() {}

  /** Empty if none of them is a policy. */
  static Optional<ObjectNode> joined(Path file, List<JsonNode> documents) {
    ObjectNode all = JsonNodeFactory.instance.objectNode();
    ArrayNode policies = all.putArray(POLICIES);
    all.putArray(ALARMS);
    all.putArray(TARGETS);
    boolean strange = false;
    for (JsonNode document : documents) {
      List<String> lists = Stream.of(POLICIES, ALARMS, TARGETS).filter(document::has).toList();
      if (!lists.isEmpty()) {
        lists.forEach(key -> document.get(key).forEach(all.withArrayProperty(key)::add));
      } else if (Stream.of("PolicyName", "PolicyType", TRACKING, EC2_TRACKING, STEPS)
          .anyMatch(document::has)) {
        policies.add(document);
      } else if (document.has("TargetValue")) {
        policies.addObject().set(TRACKING, document);
      } else if (document.has("StepAdjustments")) {
        policies.addObject().set(STEPS, document);
      } else if (document.has("ComparisonOperator")) {
        all.withArrayProperty(ALARMS).add(document);
      } else if (document.has("MaxCapacity") || document.has("MinCapacity")) {
        all.withArrayProperty(TARGETS).add(document);
      } else {
        strange = true;
      }
    }
    if (policies.isEmpty()) {
      return Optional.empty();
    } else if (strange) {
      throw new UserError(
          file + " also holds something that is no policy, alarm or scalable target.");
    }
    List<String> resources =
        policies
            .valueStream()
            .map(AwsDocuments::resourceOf)
            .filter(r -> !r.isEmpty())
            .distinct()
            .toList();
    if (resources.size() > 1) {
      throw new UserError(
          "%s holds the policies of %s. Keep those of one resource."
              .formatted(file, String.join(" and ", resources)));
    }
    all.withArrayProperty(TARGETS)
        .removeIf(
            target ->
                !resources.isEmpty()
                    && target.has("ResourceId")
                    && !resources.contains(resourceOf(target)));
    // An account's other alarms are no part of the policy.
    ArrayNode alarms = all.withArrayProperty(ALARMS);
    if (!leavesAlarmsUnnamed(policies, alarms)) {
      alarms.removeIf(alarm -> policies.valueStream().noneMatch(policy -> setsOff(alarm, policy)));
    }
    return Optional.of(all);
  }

  /** A policy that is not deployed has no ARN yet, so the alarms in its file are its own. */
  static boolean leavesAlarmsUnnamed(JsonNode policies, JsonNode alarms) {
    return policies.size() == 1
        && !policies.get(0).has("Alarms")
        && alarms.valueStream().noneMatch(alarm -> setsOff(alarm, policies.get(0)));
  }

  static boolean setsOff(JsonNode alarm, JsonNode policy) {
    String ending = ":policyName/" + policy.path("PolicyName").asText();
    return policy.path("Alarms").findValues("AlarmName").contains(alarm.path("AlarmName"))
        || alarm.path("AlarmActions").valueStream().anyMatch(arn -> arn.asText().endsWith(ending));
  }

  private static String resourceOf(JsonNode policy) {
    return policy.path("ResourceId").asText(policy.path("AutoScalingGroupName").asText());
  }
}
