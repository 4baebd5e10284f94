package io.fleetwatch.streams.tokens;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * The verdicts on one token record.
 *
 * @param clean greedy tokens shown to be a best token
 * @param sampled tokens of a sampled request with nothing wrong seen
 * @param sampledJudged the part of {@code sampled} to which a rule applied
 * @param unreported greedy tokens that were generated but have no logprob entry
 * @param sampledUnreported the same, for a sampled request
 * @param unverifiable greedy tokens that could not be judged, by reason; {@link
 *     io.fleetwatch.schemas.tokens.Reason#of} reduces a reason to a bounded set
 * @param violations in order of position
 * @param passed tokens that each rule for sampling settings looked at, by the word for its kind
 * @param replicaRunsHot whether this record completed the proof that its replica samples too hot,
 *     which accuses no one token or request
 */
public record Judgement(
    int clean,
    int sampled,
    int sampledJudged,
    int unreported,
    int sampledUnreported,
    Map<String, Long> unverifiable,
    List<Violation> violations,
    Map<String, Long> passed,
    boolean replicaRunsHot) {

  /** Stands for {@link #replicaRunsHot} where kinds of violation are named. */
  public static final String HOT_REPLICA = "hot_replica";

  /** The same verdicts as a new, mutable record. */
  public TokenCounts counts() {
    TokenCounts counts = VerdictSums.none();
    addTo(counts);
    return counts;
  }

  public void addTo(TokenCounts counts) {
    counts.setClean(counts.getClean() + clean);
    counts.setSampled(counts.getSampled() + sampled);
    counts.setSampledJudged(counts.getSampledJudged() + sampledJudged);
    counts.setUnreported(counts.getUnreported() + unreported);
    counts.setSampledUnreported(counts.getSampledUnreported() + sampledUnreported);
    if (!unverifiable.isEmpty()) {
      unverifiable.forEach((why, n) -> VerdictSums.addUnverifiable(counts, why, n));
    }
    forEachKind((kind, n) -> counts.getViolations().merge(Records.word(kind), n, Long::sum));
  }

  /** Gives each run of violations of one kind, with its length. A storm is one long run. */
  public void forEachKind(ObjLongConsumer<ViolationKind> runs) {
    for (int from = 0, to = 0; from < violations.size(); from = to) {
      ViolationKind kind = violations.get(from).getKind();
      while (to < violations.size() && violations.get(to).getKind() == kind) {
        to++;
      }
      runs.accept(kind, to - from);
    }
  }
}
