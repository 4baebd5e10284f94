package io.fleetwatch.app.views;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.streams.audit.Counts;

/** Verdicts summed over windows or replicas. Shares come from the sums, never from other shares. */
final class Tally {
  private final TokenCounts counts = Counts.none();

  Tally add(TokenCounts more) {
    Counts.add(counts, more);
    return this;
  }

  long violations() {
    return Counts.sum(counts.getViolations());
  }

  /** Greedy tokens that were generated but not judged. */
  long unjudged() {
    return Counts.sum(counts.getUnverifiable()) + counts.getUnreported();
  }

  ObjectNode shares() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("coverage", Counts.coverage(counts))
        .put("violation_rate", Counts.violationRate(counts));
  }

  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.set("counts", RecordJson.of(counts));
    return json.setAll(shares());
  }
}
