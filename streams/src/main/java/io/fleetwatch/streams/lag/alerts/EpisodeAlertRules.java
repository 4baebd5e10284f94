package io.fleetwatch.streams.lag.alerts;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Overload;
import io.fleetwatch.streams.lag.rules.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;

/** The alerts about a fleet's latest episode, while it lasts. */
final class EpisodeAlertRules {
  /** One failed launch is usual, and is tried again within this time. */
  private static final Duration RETRY = Duration.ofMinutes(2);

  private EpisodeAlertRules() {}

  /** Adds none of a kind that is there already. */
  static void addTo(
      Map<AlertKind, Concern> concerns, FleetView fleet, FleetAlertSettings settings) {
    TrackedEpisode tracked = fleet.episode();
    if (tracked == null || !goesOn(tracked, fleet, settings)) {
      return;
    }
    Episode episode = tracked.getEpisode();
    EpisodeConcerns say = new EpisodeConcerns(tracked, fleet.policy().platform());
    if (episode.getOutcome() == Outcome.BLOCKED) {
      concerns.putIfAbsent(
          AlertKind.SCALING_BLOCKED, say.blocked(isOutOfTime(episode, fleet.polled())));
    } else if (episode.getOverLimit()) {
      overLimit(concerns, fleet, settings, tracked, say);
    }
  }

  private static void overLimit(
      Map<AlertKind, Concern> concerns,
      FleetView fleet,
      FleetAlertSettings settings,
      TrackedEpisode tracked,
      EpisodeConcerns say) {
    Episode episode = tracked.getEpisode();
    if (episode.getOutcome() == Outcome.AT_MAX) {
      if (isStillAtMaximum(tracked, fleet.policy())) {
        boolean breachesSlo = fleet.policy().sloSeconds() != null && breachesSlo(episode, fleet);
        concerns.put(
            AlertKind.FLEET_AT_MAXIMUM, say.atMaximum(fleet.policy().maxCapacity(), breachesSlo));
      }
    } else if (episode.getOutcome() == Outcome.DECIDED) {
      if (isCertainlyLate(episode)
          && decidedAt(episode).plus(settings.lateDecisionHold()).isAfter(fleet.polled())) {
        concerns.put(AlertKind.DECISION_LAG_OVER_LIMIT, say.lateDecision());
      }
    } else if (Objects.equals(episode.getBaseline(), 0)) {
      concerns.putIfAbsent(AlertKind.NO_CAPACITY, say.notWoken());
    } else {
      concerns.put(AlertKind.DECISION_LAG_OVER_LIMIT, say.noDecision());
    }
  }

  /** The last replicas may end the breach, so they get their time to arrive. */
  private static boolean breachesSlo(Episode episode, FleetView fleet) {
    Overload overload = fleet.overload();
    return episode.getOnset().plus(fleet.policy().availabilityLimit()).isAfter(fleet.polled())
        ? overload.breachesSloWhenWhole()
        : overload.breachesSlo();
  }

  /** An episode that ends only for want of newer buckets may be waiting for slow metrics. */
  private static boolean goesOn(
      TrackedEpisode tracked, FleetView fleet, FleetAlertSettings settings) {
    if (tracked.getUntil().isAfter(fleet.polled())) {
      return true;
    }
    Instant high = tracked.getHighThrough();
    CapacityPoll poll = fleet.status().getLastPoll();
    return high != null
        && tracked.getAsked() == null
        && tracked.getUntil().plus(settings.metricDelay()).isAfter(fleet.polled())
        && fleet.timeline().next(high, FactKind.SIGNALS).equals(Instants.FOREVER)
        && poll != null
        && Objects.equals(poll.getDesired(), tracked.getEpisode().getBaseline());
  }

  private static boolean isOutOfTime(Episode episode, Instant polled) {
    Instant deadline = Instants.plus(episode.getOnset(), episode.getLimitSeconds());
    return !polled.isBefore(Instants.max(deadline, decidedAt(episode).plus(RETRY)));
  }

  /** An episode stays at-max after its maximum is raised, but the alert is about the present. */
  private static boolean isStillAtMaximum(TrackedEpisode tracked, Policy policy) {
    Integer maximum = policy.maxCapacity();
    Integer baseline = tracked.getEpisode().getBaseline();
    return tracked.getAsked() == null
        && (maximum == null || baseline == null || baseline >= maximum);
  }

  /** Only a decision that is late whatever its uncertainty accuses the policy. */
  private static boolean isCertainlyLate(Episode episode) {
    return requireNonNull(episode.getDecisionLagSeconds())
            - requireNonNullElse(episode.getUncertaintySeconds(), 0.0)
        > episode.getLimitSeconds();
  }

  private static Instant decidedAt(Episode episode) {
    return Instants.plus(
        episode.getOnset(), requireNonNullElse(episode.getDecisionLagSeconds(), 0.0));
  }
}
