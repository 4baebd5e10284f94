package io.fleetwatch.streams.lag.alerts;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.state.CapacityWatch;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.lag.rules.DesiredCounts;
import io.fleetwatch.streams.lag.rules.LoadSilence;
import io.fleetwatch.streams.lag.rules.Overload;
import io.fleetwatch.streams.lag.rules.Polls;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The alerts that a fleet's polls show by themselves, with or without a rise in load. */
final class CapacityAlertRules {
  /** A bucket that ends this soon after the autoscaler lost its metric may be that same metric. */
  private static final Duration LAST_BUCKET = Duration.ofMinutes(1);

  private CapacityAlertRules() {}

  static void addTo(
      Map<AlertKind, Concern> concerns,
      FleetView fleet,
      FleetAlertSettings settings,
      FiringAlerts firing) {
    CapacityWatch watch = fleet.watch();
    CapacityPoll poll = fleet.status().getLastPoll();
    if (watch == null || poll == null) {
      return;
    }
    Instant down = lasting(watch.getDownSince(), settings.noCapacityAfter(), poll);
    Instant stalled =
        lasting(stalledSince(watch, fleet, firing), fleet.policy().availabilityLimit(), poll);
    Instant blind = lasting(watch.getBlindSince(), settings.blindAfter(), poll);
    // A poll that lacks a count leaves the watch as it was, and there is nothing to quote.
    boolean isShort = Polls.isShort(poll);
    if (down != null && isShort) {
      concerns.put(AlertKind.NO_CAPACITY, new CapacityConcerns(fleet, poll).down(down));
    } else if (stalled != null && isShort) {
      concerns.put(
          AlertKind.CAPACITY_NOT_ARRIVING,
          new CapacityConcerns(fleet, poll).notArriving(stalled, isOverloaded(fleet, poll)));
    }
    if (blind != null) {
      Overload overload = fleet.overload();
      boolean seenCalm =
          !overload.overloaded() && overload.seenThrough().isAfter(blind.plus(LAST_BUCKET));
      concerns.put(
          AlertKind.SCALING_BLOCKED, new CapacityConcerns(fleet, poll).blind(blind, seenCalm));
    } else if (requireNonNullElse(poll.getCurrent(), 0) > 0) {
      LoadSilence silence =
          LoadSilence.at(fleet.timeline(), fleet.policy(), fleet.metrics(), poll.getTime());
      if (silence != null) {
        concerns.put(AlertKind.SCALING_BLOCKED, new CapacityConcerns(fleet, poll).silent(silence));
      }
    }
  }

  /**
   * The clock starts again with a deploy, or with a request that was withdrawn and is made again,
   * unless the platform had failed that request or it was overdue already.
   */
  private static @Nullable Instant stalledSince(
      CapacityWatch watch, FleetView fleet, FiringAlerts firing) {
    Instant stalled = watch.getStalledSince();
    Instant unmet = watch.getUnmetSince();
    if (stalled == null || unmet == null || unmet.equals(stalled)) {
      return stalled;
    }
    return firing.get(AlertKind.CAPACITY_NOT_ARRIVING) != null
            || DesiredCounts.anyRefused(fleet.timeline(), unmet, stalled)
        ? unmet
        : stalled;
  }

  /** With none in service there may be no metrics, but a wake shows that there is demand. */
  private static boolean isOverloaded(FleetView fleet, CapacityPoll poll) {
    TrackedEpisode episode = fleet.episode();
    return fleet.overload().overloaded()
        || (Objects.equals(poll.getCurrent(), 0)
            && episode != null
            && episode.getUntil().isAfter(poll.getTime()));
  }

  private static @Nullable Instant lasting(
      @Nullable Instant since, Duration limit, CapacityPoll poll) {
    return since == null || since.plus(limit).isAfter(poll.getTime()) ? null : since;
  }
}
