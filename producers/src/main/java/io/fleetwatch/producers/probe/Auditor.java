package io.fleetwatch.producers.probe;

import io.fleetwatch.schemas.tokens.TokenBatch;

/** Judges and collects a probe's records. Called from many threads. */
public interface Auditor {
  /** What a record is evidence of. */
  enum Phase {
    /** A greedy request sent alone. */
    QUIET,
    /** The same, but its surprising tokens were shown to come from a hidden default. */
    EXPLAINED,
    /** A greedy or sampled request sent beside others. */
    MIXED
  }

  /** Whether the record has a violation. Asking counts nothing. */
  boolean accuses(TokenBatch batch);

  void record(Phase phase, TokenBatch batch);

  /** A line for whoever is waiting. */
  void progress(String message);
}
