package io.fleetwatch.streams.lag.state;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.streams.lag.rules.DesiredCounts;
import io.fleetwatch.streams.lag.rules.EpisodeSearch;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.LagWindows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Deletes old facts during one sweep, no more of them than fit in a transaction. */
final class Expiry {
  private static final int DELETIONS_PER_SWEEP = 100_000;

  /** Facts expire in about this many batches per retention. */
  private static final int BATCHES = 64;

  private int budget = DELETIONS_PER_SWEEP;

  /** Deletes an idle fleet's facts, and tells whether they are all gone. */
  boolean forget(Fleet fleet, StoredFacts facts) {
    for (FactKind<?> kind : FactKind.ALL) {
      budget -= facts.deleteBefore(kind, Instants.FOREVER, budget, fact -> true);
    }
    if (budget <= 0) {
      // Should it wake up half deleted, what is left must not be taken for its history.
      fleet
          .state()
          .setFrozenBefore(Instants.max(fleet.state().getFrozenBefore(), fleet.topics().newest()));
    }
    return budget > 0;
  }

  /**
   * Freezes results older than the retention and deletes the facts behind them. It starts only when
   * the fleet has been known for that long, as a replay may deliver one topic well before the next.
   */
  void trim(Fleet fleet, StoredFacts facts, Instant now) {
    FleetState state = fleet.state();
    Duration retention = fleet.settings().retention();
    if (budget <= 0 || !fleet.isLive() || state.getFirstSeen().plus(retention).isAfter(now)) {
      return;
    }
    Instant cut = fleet.topics().newest().minus(retention);
    if (state.getStaleFrom() != null) {
      cut = Instants.min(cut, state.getStaleFrom().minus(fleet.staleness().influence()));
    }
    if (cut.isAfter(state.getFrozenBefore().plus(retention.dividedBy(BATCHES)))) {
      Instant boundary = EpisodeSearch.boundaryAt(fleet.timeline(), cut);
      state.setDeleting(state.getDeleting() || boundary.isAfter(state.getFrozenBefore()));
      state.setFrozenBefore(Instants.max(boundary, state.getFrozenBefore()));
    }
    if (state.getDeleting()) {
      delete(fleet, facts, state.getFrozenBefore());
      state.setDeleting(budget <= 0);
    }
  }

  private void delete(Fleet fleet, StoredFacts facts, Instant frozen) {
    Instant needed = DesiredCounts.readsFrom(fleet.timeline(), frozen);
    if (needed.equals(Instants.BEGINNING)) {
      needed = frozen.minus(fleet.staleness().influence());
    }
    for (FactKind<?> kind : List.of(FactKind.POLL, FactKind.ACTIVITY, FactKind.FURTHER_LOAD)) {
      budget -= facts.deleteBefore(kind, needed, budget, fact -> true);
    }
    // The last of each may reach past the boundary.
    for (FactKind<?> kind :
        List.of(FactKind.POLICY, FactKind.LOAD, FactKind.LATENCY, FactKind.DEMAND)) {
      Fact last = facts.before(kind, frozen);
      budget -= last == null ? 0 : facts.deleteBefore(kind, last.getTime(), budget, fact -> true);
    }
    for (FactKind<?> kind : List.of(FactKind.ALARM, FactKind.TALLY, FactKind.RUN, FactKind.TRIAL)) {
      budget -= facts.deleteBefore(kind, frozen, budget, fact -> true);
    }
    Instant windowed =
        fleet.settings().windows().stream()
            .map(size -> LagWindows.start(frozen, size))
            .reduce(frozen, Instants::min);
    budget -= facts.deleteBefore(FactKind.EPISODE, windowed, budget, fact -> true);
    budget -=
        facts.deleteBefore(FactKind.RUN_MARKS, Instants.FOREVER, budget, f -> isBefore(f, frozen));
  }

  private static boolean isBefore(Fact marks, Instant time) {
    Run run = FactKind.RUN_MARKS.of(marks).getRun();
    return (run.getStart() == null ? marks.getObservedAt() : run.getStart()).isBefore(time);
  }
}
