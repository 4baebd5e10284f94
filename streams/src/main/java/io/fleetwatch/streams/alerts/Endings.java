package io.fleetwatch.streams.alerts;

import io.fleetwatch.schemas.alerts.AlertKind;

/** Why an alert of each kind ends when its own rule lets it go. */
public final class Endings {
  private Endings() {}

  public static String usual(AlertKind kind) {
    return switch (kind) {
      case GREEDY_VIOLATIONS, SAMPLING_VIOLATIONS, DEGENERATE_OUTPUT ->
          "Enough tokens have been judged since the last violation, and all were clean.";
      case REPLICA_OUTLIER -> "No replica stands out from its peers any more.";
      case REPLICA_DRIFT -> "The replicas that answer the canary no longer disagree.";
      case AUDIT_COVERAGE_LOW -> "Coverage is no longer low.";
      case DECISION_LAG_OVER_LIMIT -> "The policy has asked for more, or load has fallen back.";
      case SCALING_BLOCKED -> "Scaling works again, or no more capacity is wanted.";
      case FLEET_AT_MAXIMUM -> "Load has fallen back, or the fleet is no longer at its maximum.";
      case CAPACITY_NOT_ARRIVING -> "Capacity is arriving, or is no longer asked for.";
      case NO_CAPACITY -> "Capacity is in service or on its way, or none is wanted.";
      case SOURCE_QUIET -> "The source is heard from again.";
      case DEAD_LETTERS -> "Dead letters have stopped coming. Those set aside are still there.";
      case RULE_FAILED -> "The rule no longer fails.";
      default -> "Its cause has gone.";
    };
  }
}
