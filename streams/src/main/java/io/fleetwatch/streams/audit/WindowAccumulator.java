package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.LeakEvidence;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.Sighting;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.plumbing.RuleFailure;
import io.fleetwatch.streams.tokens.Judgement;
import java.util.ArrayList;
import java.util.HashMap;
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
    delta.setPassed(new HashMap<>());
    delta.setPassedUnderLoad(new HashMap<>());
    delta.setLateNeighbours(new ArrayList<>());
    delta.setEndings(new HashMap<>());
  }

  ReplicaDelta delta() {
    LeakEvidence greedy = delta.getGreedy();
    if (estimator != null && greedy != null) {
      greedy.setFit(estimator.sums());
    }
    return delta;
  }

  boolean wantsNeighbours(Symptom symptom) {
    LeakEvidence evidence = symptom.in(delta);
    return evidence == null || evidence.getRecords() < RECORDS_WITH_NEIGHBOURS;
  }

  void count(TokenBatch batch, Judgement judgement, long received) {
    delta.setLatest(Math.max(delta.getLatest(), batch.getTime().toEpochMilli()));
    delta.setReceived(Math.max(delta.getReceived(), received));
    judgement.addTo(delta.getCounts());
    Ending ending = batch.getEnding();
    if (ending != null) {
      delta.getEndings().merge(Records.word(ending), 1L, Long::sum);
    }
  }

  /** Notes what a live record says for an alert, for its resolution, or against its diagnosis. */
  void witness(TokenBatch batch, Judgement judgement, Testimony testimony, int sightingsKept) {
    if (!judgement.passed().isEmpty()) {
      VerdictSums.add(delta.getPassed(), judgement.passed());
    }
    if (testimony.underLoad()) {
      delta.setCleanUnderLoad(delta.getCleanUnderLoad() + judgement.clean());
      if (!judgement.passed().isEmpty()) {
        VerdictSums.add(delta.getPassedUnderLoad(), judgement.passed());
      }
    }
    if (batch.getDefaultsDeclared() && !batch.getSampling().getPenalties().isEmpty()) {
      int lawful = TokenColumns.size(batch) - judgement.violations().size();
      delta.setExplained(delta.getExplained() + lawful);
    }
    if (testimony.contradictsAlone()) {
      delta.setLateNeighbour(true);
    }
    if (testimony.lateNeighbour() != null) {
      LeakEvidenceCollector.addNeighbour(delta.getLateNeighbours(), testimony.lateNeighbour());
    }
    if (!testimony.evidence().isEmpty()) {
      testimony.evidence().forEach((symptom, more) -> add(symptom, more, sightingsKept));
    }
    TemperatureEstimator fit = testimony.fit();
    if (fit != null) {
      estimator = estimator == null ? new TemperatureEstimator() : estimator;
      estimator.add(fit);
    }
  }

  void fail(RuleFailure failure) {
    delta.setFailure(failure.detail());
  }

  private void add(Symptom symptom, LeakEvidence more, int sightingsKept) {
    LeakEvidence evidence = symptom.in(delta);
    if (evidence == null) {
      symptom.set(delta, more);
      return;
    }
    LeakEvidenceCollector.add(evidence, more);
    for (Sighting sighting : more.getSightings()) {
      if (evidence.getSightings().size() < sightingsKept) {
        LeakEvidenceCollector.addSighting(evidence.getSightings(), sighting, sightingsKept);
      }
    }
  }
}
