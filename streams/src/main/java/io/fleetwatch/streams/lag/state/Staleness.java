package io.fleetwatch.streams.lag.state;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.lag.rules.EpisodeSearch;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Policy;
import io.fleetwatch.streams.lag.rules.Polls;
import io.fleetwatch.streams.lag.rules.Progress;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * From when a fleet's results need deriving again. A calm fleet, which is the usual case, never
 * gets as far as reading its timeline.
 */
record Staleness(FleetState state) {
  /** Null if all results are current. */
  @Nullable Instant from() {
    return state.getStaleFrom();
  }

  /** How far before a fact its effect on episodes can reach. */
  Duration influence() {
    return Polls.LONGEST_GAP.plusSeconds(60 + 2L * state.getWidestBucketSeconds());
  }

  /** Whether any episode, run or high bucket is near enough for a change at this time to matter. */
  boolean matters(Instant time) {
    Instant reached = time.minus(influence());
    TrackedEpisode last = state.getLastEpisode();
    return !reached.isAfter(state.getBusyUntil())
        || (last != null && !reached.isAfter(EpisodeSearch.readThrough(last)));
  }

  void changedAt(Instant time) {
    Instant known = from();
    if (matters(time)) {
      state.setStaleFrom(known == null ? time : Instants.min(known, time));
    }
  }

  /** Results before this time are current, or all of them if it is null. */
  void derivedUpTo(@Nullable Instant time) {
    state.setStaleFrom(time);
  }

  void busyUntil(Instant time) {
    state.setBusyUntil(Instants.max(state.getBusyUntil(), time));
  }

  void noteBucket(MetricPoint point) {
    state.setWidestBucketSeconds(
        Math.max(state.getWidestBucketSeconds(), point.getPeriodSeconds()));
    if (point.getSignal() == Signal.LOAD) {
      state.setLoadThrough(
          Instants.max(
              requireNonNullElse(state.getLoadThrough(), Instants.BEGINNING),
              Instants.endOf(point)));
    }
    // Demand matters only to a fleet at zero, which its polls note.
    if (point.getSignal() != Signal.DEMAND
        && (point.getTime().isBefore(state.getPolicySince())
            || new Policy(state.getStatus().getPolicy(), null).isHigh(point))) {
      busyUntil(Instants.endOf(point));
    }
    changedAt(point.getTime());
  }

  void advanced(Progress before, Progress after) {
    if (!after.polled().equals(before.polled())) {
      changedAt(before.polled());
    }
    if (!after.complete().equals(before.complete())) {
      changedAt(Instants.min(before.complete(), after.complete()));
    }
    // A run whose end was planned ahead may have ended meanwhile.
    if (state.getBusyUntil().isAfter(before.present())) {
      changedAt(before.present());
    }
  }
}
