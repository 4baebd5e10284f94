package io.fleetwatch.app.views;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.audit.TokenCounts;
import java.util.HashMap;
import java.util.Map;

/** Verdicts summed over windows or replicas. Shares come from the sums, never from other shares. */
final class Tally {
  private final TokenCounts counts =
      TokenCounts.newBuilder()
          .setViolations(new HashMap<>())
          .setUnverifiable(new HashMap<>())
          .build();

  Tally add(TokenCounts more) {
    counts.setClean(counts.getClean() + more.getClean());
    counts.setSampled(counts.getSampled() + more.getSampled());
    counts.setUnreported(counts.getUnreported() + more.getUnreported());
    more.getViolations().forEach((k, n) -> counts.getViolations().merge(k, n, Long::sum));
    more.getUnverifiable().forEach((k, n) -> counts.getUnverifiable().merge(k, n, Long::sum));
    return this;
  }

  long violations() {
    return sum(counts.getViolations());
  }

  /** Greedy tokens that were generated but not judged. */
  long unjudged() {
    return sum(counts.getUnverifiable()) + counts.getUnreported();
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(n -> n).sum();
  }

  ObjectNode shares() {
    long wrong = counts.getViolations().getOrDefault("greedy", 0L);
    double verified = (double) (counts.getClean() + wrong);
    double greedy = verified + unjudged();
    return JsonNodeFactory.instance
        .objectNode()
        .put("coverage", greedy == 0 ? null : (Double) (verified / greedy))
        .put("violation_rate", verified == 0 ? null : (Double) (wrong / verified));
  }

  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.set("counts", RecordJson.of(counts));
    return json.setAll(shares());
  }
}
