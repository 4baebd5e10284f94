package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.tokens.Judgement;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one live record tells the alerts. It is worked out in full before any of it is tallied, so a
 * rule that fails leaves nothing behind.
 *
 * @param underLoad whether another request ran beside it
 * @param contradictsAlone whether it ran beside a request that was reported as alone
 * @param lateNeighbour its settings, if it ran beside a violation that is already reported
 * @param evidence its violations
 * @param fit what they say of the real temperature, if that was worked out
 */
record Testimony(
    boolean underLoad,
    boolean contradictsAlone,
    @Nullable String lateNeighbour,
    Map<Symptom, LeakEvidence> evidence,
    @Nullable TemperatureEstimator fit) {

  /** The evidence in a record's violations, by the alert that each belongs to. */
  static Map<Symptom, LeakEvidence> evidence(TokenBatch batch, Judgement judgement, long received) {
    if (judgement.violations().isEmpty() && !judgement.replicaRunsHot()) {
      return Map.of();
    }
    Map<Symptom, LeakEvidence> found = new EnumMap<>(Symptom.class);
    Function<Symptom, Map<String, Long>> kinds =
        symptom -> found.computeIfAbsent(symptom, unused -> about(batch, received)).getKinds();
    judgement.forEachKind(
        (kind, n) -> kinds.apply(Symptom.of(kind)).merge(Records.word(kind), n, Long::sum));
    if (judgement.replicaRunsHot()) {
      kinds.apply(Symptom.SAMPLING).put(Judgement.HOT_REPLICA, 1L);
    }
    return found;
  }

  /** The id to show for a record's exchange: the one in the server's logs, if that is known. */
  static String citedId(TokenBatch batch) {
    String id = batch.getRequestId();
    return id == null || id.isEmpty() ? batch.getExchangeId() : id;
  }

  private static LeakEvidence about(TokenBatch batch, long received) {
    // A producer's fast clock must not hold an alert open, or push true sightings out.
    long time = Math.min(batch.getTime().toEpochMilli(), received);
    LeakEvidence evidence = LeakEvidenceCollector.none();
    evidence.setRecords(1);
    evidence.setLatest(time);
    evidence.setExample(citedId(batch));
    evidence.setDeclared(batch.getDefaultsDeclared());
    String fingerprint = batch.getFingerprint();
    if (fingerprint != null) {
      LeakEvidenceCollector.addFingerprint(evidence, fingerprint);
    }
    if (batch.getDefaultsDeclared()) {
      evidence.getSightings().add(LeakEvidenceCollector.sighting(citedId(batch), time));
    }
    return evidence;
  }
}
