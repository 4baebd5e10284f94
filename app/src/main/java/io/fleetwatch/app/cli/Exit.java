package io.fleetwatch.app.cli;

/** Exit codes, the same for every command. */
final class Exit {
  static final int FINE = 0;

  /** A violation, or no feasible winner. It outranks bad lines in the same run. */
  static final int FINDING = 1;

  static final int BAD_INPUT = 2;

  /** No token was clean or a violation. */
  static final int INCONCLUSIVE = 3;

  /** The job could not be done: Kafka is out of reach, say. Never mistaken for a finding. */
  static final int FAILED = 4;

  private Exit() {}
}
