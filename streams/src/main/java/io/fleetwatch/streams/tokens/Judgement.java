package io.fleetwatch.streams.tokens;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.Violation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The verdicts on one token record.
 *
 * @param clean greedy tokens shown to be a best token
 * @param sampled tokens of a sampled request with nothing wrong seen
 * @param unreported greedy tokens that were generated but have no logprob entry
 * @param unverifiable greedy tokens that could not be judged, by reason; {@link
 *     io.fleetwatch.schemas.tokens.Reason#of} reduces a reason to a bounded set
 * @param violations in order of position
 */
public record Judgement(
    int clean,
    int sampled,
    int unreported,
    Map<String, Long> unverifiable,
    List<Violation> violations) {

  /** The same verdicts as a new, mutable record. */
  public TokenCounts counts() {
    Map<String, Long> kinds = new HashMap<>();
    for (Violation violation : violations) {
      kinds.merge(Records.word(violation.getKind()), 1L, Long::sum);
    }
    TokenCounts counts = new TokenCounts();
    counts.setClean(clean);
    counts.setSampled(sampled);
    counts.setUnreported(unreported);
    counts.setUnverifiable(new HashMap<>(unverifiable));
    counts.setViolations(kinds);
    return counts;
  }
}
