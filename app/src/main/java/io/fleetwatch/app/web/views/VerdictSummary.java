package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.tokens.VerdictSums;

/** Verdicts summed over windows or replicas. Shares come from the sums, never from other shares. */
final class VerdictSummary {
  private final TokenCounts counts = VerdictSums.none();

  VerdictSummary add(TokenCounts more) {
    VerdictSums.add(counts, more);
    return this;
  }

  long violations() {
    return VerdictSums.violations(counts);
  }

  /** Greedy tokens that were generated but not judged. */
  long unjudged() {
    return VerdictSums.unverifiable(counts) + counts.getUnreported();
  }

  ObjectNode shares() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("coverage", VerdictSums.coverage(counts))
        .put("violation_rate", VerdictSums.violationRate(counts))
        .put("judged_share", VerdictSums.judgedShare(counts));
  }

  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.set("counts", RecordJson.of(counts));
    return json.setAll(shares());
  }
}
