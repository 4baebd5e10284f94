package io.fleetwatch.producers.recordings;

import static io.fleetwatch.producers.recordings.Columns.POLICY_FURTHER_RULES;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.fleets.ScaleOutRule;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A policy's further rules in one cell, as a JSON array. */
final class FurtherRules {
  private static final int MOST = 16;

  private FurtherRules() {}

  static List<ScaleOutRule> read(Row row) {
    if (row.prose(POLICY_FURTHER_RULES) == null) {
      return List.of();
    }
    JsonNode array = row.json(POLICY_FURTHER_RULES);
    if (!array.isArray() || array.size() > MOST) {
      throw row.wrong(POLICY_FURTHER_RULES, "is not a JSON array of at most " + MOST + " rules");
    }
    Map<String, ScaleOutRule> rules = new LinkedHashMap<>();
    for (JsonNode item : array) {
      String name = item.path("name").textValue();
      JsonNode threshold = item.path("threshold");
      if (name == null
          || name.isBlank()
          || !threshold.isNumber()
          || !Double.isFinite(threshold.doubleValue())) {
        throw row.wrong(POLICY_FURTHER_RULES, "has a rule without a name or a numeric threshold");
      }
      ScaleOutRule rule = new ScaleOutRule();
      rule.setName(name);
      rule.setPolicy(item.path("policy").textValue());
      rule.setMetric(item.path("metric").textValue());
      rule.setThreshold(threshold.doubleValue());
      rule.setThresholdInclusive(flag(item, "threshold_inclusive", row));
      rule.setAlarmEvaluationSeconds(count(item, "alarm_evaluation_seconds", row));
      rule.setAlarmPeriodSeconds(count(item, "alarm_period_seconds", row));
      rule.setAlarmDatapoints(count(item, "alarm_datapoints", row));
      rule.setLoadCountsDesired(flag(item, "load_counts_desired", row));
      if (rules.put(name, rule) != null) {
        throw row.wrong(POLICY_FURTHER_RULES, "has two rules named " + BadInput.quote(name));
      }
    }
    return List.copyOf(rules.values());
  }

  static @Nullable JsonNode write(List<ScaleOutRule> rules) {
    ArrayNode array = JsonTable.JSON.createArrayNode();
    for (ScaleOutRule rule : rules) {
      ObjectNode item = array.addObject();
      rule.getSchema().getFields().stream()
          .filter(field -> rule.get(field.pos()) != null)
          .forEach(field -> item.putPOJO(field.name(), rule.get(field.pos())));
    }
    return rules.isEmpty() ? null : array;
  }

  private static boolean flag(JsonNode item, String key, Row row) {
    if (item.hasNonNull(key) && !item.path(key).isBoolean()) {
      throw row.wrong(POLICY_FURTHER_RULES, "has a " + key + " that is neither true nor false");
    }
    return item.path(key).booleanValue();
  }

  private static @Nullable Integer count(JsonNode item, String key, Row row) {
    if (!item.hasNonNull(key)) {
      return null;
    }
    if (!item.path(key).isInt() || item.path(key).intValue() < 1) {
      throw row.wrong(POLICY_FURTHER_RULES, "has an " + key + " that is not a whole number from 1");
    }
    return item.path(key).intValue();
  }
}
