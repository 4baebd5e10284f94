package io.fleetwatch.producers.probe;

import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.util.Set;

/** Judges and collects a probe's records. Called from many threads. */
public interface Auditor {
  /** What a record is evidence of. */
  enum Phase {
    /** A greedy request sent alone. */
    QUIET,
    /** The same, but its surprising tokens were shown to come from a hidden default. */
    EXPLAINED,
    /** A sampled request sent alone. */
    SOLO,
    /** A greedy or sampled request sent beside others. */
    MIXED
  }

  /** The kinds of violation in a record. Asking counts nothing. */
  Set<ViolationKind> violations(TokenBatch batch);

  void record(Phase phase, TokenBatch batch);

  /** A line for whoever is waiting. */
  void progress(String message);
}
