package io.fleetwatch.app.replay;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.report.ReportJson;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.streams.replay.DecisionMatch;
import io.fleetwatch.streams.replay.ModelledDay;
import io.fleetwatch.streams.replay.OwnPolicy;
import io.fleetwatch.streams.replay.ReplayRanking.Place;
import io.fleetwatch.streams.replay.Yardstick;

/** A replay as one object, in which null stands for unknown. */
public final class ReplayJson {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private ReplayJson() {}

  public static ObjectNode of(ReplayFindings findings) {
    Yardstick yardstick = findings.yardstick();
    OwnPolicy own = findings.own();
    ObjectNode json = JSON.objectNode().put("modelled", true);
    json.set("fleet", RecordJson.of(findings.fleet()));
    json.put("from", yardstick.scene().from().toString())
        .put("to", yardstick.scene().demand().end().toString())
        .put("load_threshold", yardstick.threshold())
        .put("provisioning_seconds", yardstick.scene().provisioning().toMillis() / 1000.0)
        .put("limit_seconds", yardstick.limitSeconds())
        .put("price_per_hour", findings.pricePerHour())
        .put("trusted", own == null ? null : Boolean.valueOf(own.match().isTrusted()))
        .put("winner", findings.winner());
    json.set("own_policy", own == null ? JSON.nullNode() : own(findings, own));
    findings.places().stream().map(Place::policy).forEach(json.putArray("ranking")::add);
    findings.warnings().stream().map(RecordJson::of).forEach(json.putArray("warnings")::add);
    findings.assumptions().forEach(json.putArray("assumptions")::add);
    json.putArray("replays")
        .addAll(findings.replays().stream().map(r -> replay(findings, r)).toList());
    return json;
  }

  private static ObjectNode own(ReplayFindings findings, OwnPolicy own) {
    DecisionMatch match = own.match();
    ObjectNode json =
        replay(findings, requireNonNull(findings.ownReplay())).put("rebuilt", own.given() == null);
    json.putObject("match")
        .put("share", match.share())
        .put("matched", match.matched())
        .put("recorded", match.recorded())
        .put("replayed", match.replayed())
        .put("within_seconds", match.slack().toSeconds())
        .put("median_late_seconds", match.medianLateSeconds());
    return json;
  }

  private static ObjectNode replay(ReplayFindings findings, PolicyFindings policy) {
    Place place = findings.place(policy);
    ObjectNode json =
        JSON.objectNode()
            .put("policy", policy.name())
            .put("modelled", true)
            .put("rank", place.rank())
            .put("feasible", place.isFeasible())
            .put("worst_day", place.worstDay().from().toString())
            .put("breach_percent", place.worstDay().breachPercent())
            .put("longest_wait_seconds", policy.longestWaitSeconds())
            .put("cost", findings.cost(policy.elasticity()));
    new ReplayWording(findings).reasons(place).forEach(json.putArray("reasons")::add);
    json.set("decision_lag", ReportJson.spread(policy.decisionLag()));
    json.set("elasticity", ReportJson.elasticity(policy.elasticity(), policy.scaleIns()));
    ArrayNode days = json.putArray("days");
    for (ModelledDay day : policy.days()) {
      days.addObject()
          .put("from", day.from().toString())
          .put("feasible", !place.failedDays().contains(day))
          .put("breach_percent", day.breachPercent())
          .put("short_seconds", day.elasticity().shortSeconds())
          .put("instance_hours", day.elasticity().instanceHours());
    }
    ArrayNode decisions = json.putArray("decisions");
    policy
        .decisions()
        .forEach(
            d ->
                decisions.addObject().put("time", d.time().toString()).put("desired", d.desired()));
    return json;
  }
}
