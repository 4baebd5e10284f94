package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.alerts.Endings;
import io.fleetwatch.streams.alerts.SetAside;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Need;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Decides which of a fleet's alerts fire, and which of them pages. A page means that users are
 * short of capacity and nothing is on its way, and one incident is one page.
 */
public final class FleetAlerts {
  /** Older polls are history being backfilled, which starts no alert. */
  static final Duration RECENT = Duration.ofMinutes(5);

  /** Gravest first, since of two that start together the first one pages. */
  private static final List<AlertKind> SCALING_KINDS =
      List.of(
          AlertKind.NO_CAPACITY,
          AlertKind.SCALING_BLOCKED,
          AlertKind.CAPACITY_NOT_ARRIVING,
          AlertKind.DECISION_LAG_OVER_LIMIT,
          AlertKind.FLEET_AT_MAXIMUM);

  private FleetAlerts() {}

  /**
   * Brings the fleet's alerts up to date.
   *
   * @param listeningSince since when input has been read without a backlog
   */
  public static void review(
      FleetView fleet, FleetAlertSettings settings, FiringAlerts firing, Instant listeningSince) {
    if (!fleet.isStale()) {
      firing.set(AlertKind.RULE_FAILED, null);
    }
    if (!Namespaces.isLive(firing.fleet())
        || fleet.polling().isRetired()
        || fleet.polling().anythingHeard().plus(settings.forgetAfter()).isBefore(fleet.now())) {
      SCALING_KINDS.forEach(kind -> firing.end(kind, FiringAlerts.UNWATCHED));
      firing.end(AlertKind.SOURCE_QUIET, FiringAlerts.UNWATCHED);
      return;
    }
    scaling(fleet, settings, firing);
    QuietSourceRule.review(fleet, settings, firing, listeningSince);
  }

  public static void setAside(FiringAlerts firing, String failure) {
    firing.set(
        AlertKind.RULE_FAILED,
        SetAside.concern(
            firing.fleet().getResource(),
            "The fleet gets no episodes, and its other alerts stay as they are. Its facts are kept, and the rule is tried again every 5 minutes.",
            failure));
  }

  private static void scaling(FleetView fleet, FleetAlertSettings settings, FiringAlerts firing) {
    Map<AlertKind, Concern> concerns = new EnumMap<>(AlertKind.class);
    CapacityAlertRules.addTo(concerns, fleet, settings, firing);
    if (!fleet.isStale()) {
      EpisodeAlertRules.addTo(concerns, fleet, settings);
    }
    if (concerns.isEmpty() && firing.all().isEmpty()) {
      return;
    }
    boolean isPresent =
        !fleet
            .polled()
            .plus(Instants.longer(RECENT, fleet.polling().threeIntervals()))
            .isBefore(fleet.now());
    for (AlertKind kind : SCALING_KINDS) {
      Concern concern = concerns.get(kind);
      boolean isUnknown =
          concern == null && fleet.isStale() && kind != AlertKind.CAPACITY_NOT_ARRIVING;
      if (concern == null
          && kind == AlertKind.SCALING_BLOCKED
          && isStillRefused(concerns, firing)) {
        firing.keep(kind);
      } else if (!isUnknown && (isPresent || firing.get(kind) != null)) {
        firing.setHeld(
            kind,
            concern == null ? null : urgency(kind, concern, fleet, firing),
            fleet.polled(),
            settings.resolveAfter(),
            () -> ending(kind, fleet, firing));
      }
    }
  }

  /** An alert also ends when things get worse, or its facts stop coming. That is no recovery. */
  private static String ending(AlertKind kind, FleetView fleet, FiringAlerts firing) {
    if (kind != AlertKind.NO_CAPACITY && firing.get(AlertKind.NO_CAPACITY) != null) {
      return "Superseded: the fleet has nothing in service, and no_capacity fires for that.";
    }
    CapacityPoll poll = fleet.status().getLastPoll();
    boolean restsOnCounts =
        kind == AlertKind.NO_CAPACITY || kind == AlertKind.CAPACITY_NOT_ARRIVING;
    if (restsOnCounts && poll != null && (poll.getCurrent() == null || poll.getDesired() == null)) {
      return "Closed unverified: the fleet's polls no longer give both counts.";
    }
    Instant seen = fleet.status().getSignalThrough();
    boolean restsOnMetrics =
        kind == AlertKind.DECISION_LAG_OVER_LIMIT || kind == AlertKind.FLEET_AT_MAXIMUM;
    return restsOnMetrics && seen != null && seen.plus(Need.LONGEST_GAP).isBefore(fleet.polled())
        ? "Closed unverified: the fleet's load and latency have stopped arriving."
        : Endings.usual(kind);
  }

  /** Between two failures a request is in progress, and that is no recovery. */
  private static boolean isStillRefused(Map<AlertKind, Concern> concerns, FiringAlerts firing) {
    Alert blocked = firing.get(AlertKind.SCALING_BLOCKED);
    return blocked != null
        && EpisodeConcerns.isRefusal(blocked)
        && concerns.containsKey(AlertKind.CAPACITY_NOT_ARRIVING);
  }

  /**
   * A run is an experiment that someone is watching, and so is a fleet that is paging already. Only
   * the loss of all its capacity is worth a second page.
   */
  private static Concern urgency(
      AlertKind kind, Concern concern, FleetView fleet, FiringAlerts firing) {
    if (concern.severity() != Severity.CRITICAL) {
      return concern;
    }

    boolean anotherPages =
        !firing.pages(kind)
            && kind != AlertKind.NO_CAPACITY
            && SCALING_KINDS.stream().anyMatch(firing::pages);
    return anotherPages || fleet.timeline().isInRun(fleet.polled())
        ? concern.at(Severity.WARNING)
        : concern;
  }
}
