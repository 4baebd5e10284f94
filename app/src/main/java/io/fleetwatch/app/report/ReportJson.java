package io.fleetwatch.app.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.elasticity.ScaleIns;
import io.fleetwatch.streams.lag.Incident;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A report as one object, in which null stands for unknown. */
public final class ReportJson {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private ReportJson() {}

  /**
   * The fleets' figures, and the episodes and alerts of all of them.
   *
   * @param problems what was wrong with the input
   */
  public static ObjectNode of(List<FleetFindings> fleets, List<String> problems) {
    ObjectNode json = JSON.objectNode();
    json.putArray("fleets").addAll(fleets.stream().map(ReportJson::fleet).toList());
    json.putArray("episodes")
        .addAll(
            fleets.stream()
                .flatMap(fleet -> fleet.episodes().stream())
                .map(RecordJson::of)
                .toList());
    ArrayNode alerts = json.putArray("alerts");
    fleets.forEach(
        fleet -> fleet.incidents().forEach(incident -> alerts.add(alert(fleet.fleet(), incident))));
    problems.forEach(json.putArray("input_problems")::add);
    return json;
  }

  private static ObjectNode alert(FleetId fleet, Incident incident) {
    Alert alert = incident.worst();
    ObjectNode json =
        JSON.objectNode()
            .put("kind", Records.word(alert.getKind()))
            .put("resource", fleet.getResource())
            .put("severity", Records.word(alert.getSeverity()))
            .put("started_at", incident.startedAt().toString())
            .put("ended_at", Objects.toString(incident.endedAt(), null))
            .put("paged_at", incident.paged() ? alert.getUpdatedAt().toString() : null)
            .put("summary", alert.getSummary())
            .put("description", alert.getDescription())
            .put("action", alert.getAction());
    json.set("evidence", RecordJson.of(alert).get("evidence"));
    json.set("fleet", RecordJson.of(fleet));
    return json;
  }

  private static ObjectNode fleet(FleetFindings fleet) {
    ObjectNode json = JSON.objectNode();
    json.set("fleet", RecordJson.of(fleet.fleet()));
    json.put("from", fleet.from().toString())
        .put("to", fleet.to().toString())
        .put("status", fleet.status().word())
        .put("judged_share", fleet.coverage().judgedShare())
        .put("longest_gap_seconds", fleet.coverage().longestGapSeconds())
        .put("pages", fleet.isInconclusive() ? null : Long.valueOf(fleet.pages()));
    fleet.coverage().doubts().forEach(json.putArray("doubts")::add);
    fleet.caveats().forEach(json.putArray("caveats")::add);
    json.set("decision_lag", spread(fleet.decisionLag()));
    json.set("availability_lag", spread(fleet.availabilityLag()));
    json.set("scale_in_lag", spread(fleet.scaleInLag()));
    Elasticity elasticity = fleet.elasticity();
    json.set(
        "elasticity",
        elasticity == null ? JSON.nullNode() : elasticity(elasticity, fleet.scaleIns()));
    return json.put("price_per_hour", fleet.pricePerHour()).put("idle_cost", fleet.idleCost());
  }

  public static ObjectNode elasticity(Elasticity elasticity, ScaleIns scaleIns) {
    return JSON.objectNode()
        .put("measured_seconds", elasticity.measuredSeconds())
        .put("short_seconds", elasticity.shortSeconds())
        .put("short_share", elasticity.shortShare())
        .put("mean_shortfall", elasticity.meanShortfall())
        .put("excess_seconds", elasticity.excessSeconds())
        .put("excess_share", elasticity.excessShare())
        .put("mean_excess", elasticity.meanExcess())
        .put("instance_hours", elasticity.instanceHours())
        .put("idle_instance_hours", elasticity.idleInstanceHours())
        .put("idle_at_minimum_hours", elasticity.idleAtMinimumHours())
        .put("scale_ins", scaleIns.lagSeconds().size())
        .put("longest_surplus_seconds", scaleIns.longestSurplusSeconds())
        .put("estimated", elasticity.estimated());
  }

  public static JsonNode spread(@Nullable LagSpread spread) {
    return spread == null ? JSON.nullNode() : RecordJson.of(spread);
  }
}
