package io.fleetwatch.streams.audit;

import java.time.Duration;

/**
 * The thresholds of the token alerts.
 *
 * @param criticalExchanges distinct exchanges with a violation that make a leak critical
 * @param criticalWindow the time within which they must fall
 * @param resolveTokens the fewest clean tokens under concurrent load that resolve a leak
 * @param resolveAfter the least time from a leak's last violation to its resolution
 * @param minCoverage coverage below this raises an alert; 0 turns the alert off
 * @param coverageTokens the fewest greedy tokens on which coverage is judged
 * @param coverageWindow how far back coverage looks
 * @param quietAfter how long a deployment's source may be silent
 * @param maxAge tokens older than this when they reach Kafka are history, which raises no alert
 * @param updateEvery the time between updates of a firing alert's evidence
 */
public record TokenAlertSettings(
    int criticalExchanges,
    Duration criticalWindow,
    int resolveTokens,
    Duration resolveAfter,
    double minCoverage,
    int coverageTokens,
    Duration coverageWindow,
    Duration quietAfter,
    Duration maxAge,
    Duration updateEvery) {

  public static final TokenAlertSettings DEFAULTS =
      new TokenAlertSettings(
          3,
          Duration.ofMinutes(10),
          10_000,
          Duration.ofMinutes(1),
          0.5,
          10_000,
          Duration.ofMinutes(10),
          Duration.ofMinutes(15),
          Duration.ofHours(1),
          Duration.ofMinutes(1));

  /** How many violating exchanges are remembered; more than enough, as they may come unordered. */
  int sightingsKept() {
    return Math.max(16, criticalExchanges);
  }
}
