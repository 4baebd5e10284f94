package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.tokens.Judgement;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up one replica's verdicts in one window, until they are passed on as a delta. */
final class WindowAccumulator {
  /** Neighbours change slowly, and listing them is the dear part of a violation. */
  private static final int RECORDS_WITH_NEIGHBOURS = 2;

  /** What one tally is for. */
  record Key(
      String deployment,
      @Nullable String model,
      @Nullable String replica,
      long window,
      Feed feed) {}

  private final ReplicaDelta delta = new ReplicaDelta();
  private @Nullable TemperatureEstimator estimator;

  WindowAccumulator(Key key) {
    delta.setDeployment(key.deployment);
    delta.setModel(key.model);
    delta.setReplica(key.replica);
    delta.setFeed(key.feed);
    delta.setCounts(VerdictSums.none());
  }

  ReplicaDelta delta() {
    LeakEvidence greedy = delta.getGreedy();
    if (estimator != null && greedy != null) {
      greedy.setFit(estimator.sums());
    }
    return delta;
  }

  void count(TokenBatch batch, Judgement judgement, long received) {
    delta.setLatest(Math.max(delta.getLatest(), batch.getTime().toEpochMilli()));
    delta.setReceived(Math.max(delta.getReceived(), received));
    TokenCounts counts = delta.getCounts();
    counts.setClean(counts.getClean() + judgement.clean());
    counts.setSampled(counts.getSampled() + judgement.sampled());
    counts.setUnreported(counts.getUnreported() + judgement.unreported());
    if (!judgement.unverifiable().isEmpty()) {
      judgement.unverifiable().forEach((why, n) -> VerdictSums.addUnverifiable(counts, why, n));
    }
    countKinds(judgement.violations(), counts.getViolations());
  }

  /** Notes what a live record says for an alert's resolution, or against its diagnosis. */
  void witness(TokenBatch batch, Judgement judgement, Neighbourhood neighbourhood) {
    if (neighbourhood.underLoad()) {
      delta.setCleanUnderLoad(delta.getCleanUnderLoad() + judgement.clean());
      delta.setSampledUnderLoad(delta.getSampledUnderLoad() + judgement.sampled());
    }
    if (batch.getDefaultsDeclared() && !batch.getSampling().getPenalties().isEmpty()) {
      delta.setExplained(delta.getExplained() + VerdictSums.sum(judgement.unverifiable()));
    }
    if (neighbourhood.contradictsAlone()) {
      delta.setLateNeighbour(true);
    }
  }

  /**
   * Notes a live record's violations as evidence.
   *
   * @param complete whether no request that the producer saw beside this one can have been missed
   */
  void accuse(
      TokenBatch batch,
      List<Violation> violations,
      Neighbourhood neighbourhood,
      boolean complete,
      int sightingsKept) {
    boolean greedy = batch.getSampling().getGreedy();
    LeakEvidence evidence = evidence(greedy);
    // A producer's fast clock must not hold an alert open, or push true sightings out.
    long time = Math.min(batch.getTime().toEpochMilli(), delta.getReceived());
    countKinds(violations, evidence.getKinds());
    evidence.setRecords(evidence.getRecords() + 1);
    evidence.setLatest(Math.max(evidence.getLatest(), time));
    evidence.setExample(batch.getExchangeId());
    evidence.setDeclared(batch.getDefaultsDeclared());
    String fingerprint = batch.getFingerprint();
    if (fingerprint != null) {
      LeakEvidenceCollector.addFingerprint(evidence, fingerprint);
    }
    if (batch.getDefaultsDeclared() && evidence.getSightings().size() < sightingsKept) {
      LeakEvidenceCollector.addSighting(
          evidence.getSightings(),
          LeakEvidenceCollector.sighting(batch.getExchangeId(), time),
          sightingsKept);
    }
    if (evidence.getRecords() <= RECORDS_WITH_NEIGHBOURS) {
      neighbourhood.describeNeighbours(
          settings -> LeakEvidenceCollector.addNeighbour(evidence, settings));
    }
    // A default shows only in greedy tokens, and processed logprobs would already contain it.
    if (!greedy || batch.getSampling().getLogprobs() == LogprobKind.PROCESSED) {
      return;
    }
    if (batch.getQuiet()) {
      evidence.setProbed(evidence.getProbed() + 1);
    } else if (complete
        && batch.getSeesAllTraffic()
        && delta.getReplica() != null
        && neighbourhood.seemsAlone()) {
      evidence.setAlone(evidence.getAlone() + 1);
      neighbourhood.takeAsAlone();
    }
  }

  /** Learns the real temperature from an accused record, and tells how many tokens that took. */
  int fit(TokenBatch batch) {
    if (estimator == null) {
      estimator = new TemperatureEstimator();
    }
    return estimator.add(batch);
  }

  private LeakEvidence evidence(boolean greedy) {
    LeakEvidence evidence = greedy ? delta.getGreedy() : delta.getSampling();
    if (evidence == null) {
      evidence = LeakEvidenceCollector.none();
      if (greedy) {
        delta.setGreedy(evidence);
      } else {
        delta.setSampling(evidence);
      }
    }
    return evidence;
  }

  private static void countKinds(List<Violation> violations, Map<String, Long> kinds) {
    for (int from = 0, to = 0; from < violations.size(); from = to) {
      ViolationKind kind = violations.get(from).getKind();
      while (to < violations.size() && violations.get(to).getKind() == kind) {
        to++;
      }
      kinds.merge(Records.word(kind), (long) (to - from), Long::sum);
    }
  }
}
