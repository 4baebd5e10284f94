package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.state.FleetState;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Policy;
import io.fleetwatch.streams.lag.state.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides which of a fleet's alerts fire. */
public final class FleetAlerts {
  /** Older polls are history being backfilled, which starts no alert. */
  private static final Duration RECENT = Duration.ofMinutes(5);

  /** Metrics this far behind the polls say nothing of the present. */
  private static final Duration OLDEST_METRIC = Duration.ofMinutes(20);

  /** Metrics heard of this recently are still arriving. */
  private static final Duration METRICS_IN_FLIGHT =
      FleetAlertSettings.LONGEST_METRIC_INTERVAL.plusMinutes(1);

  /** Metrics and activities are read less often than counts. */
  private static final int SLOWER_SOURCES = 3;

  private final Fleet fleet;
  private final FleetState state;
  private final FleetAlertSettings settings;
  private final Instant polled;
  private final Instant now;
  private final List<Alert> news = new ArrayList<>();

  private FleetAlerts(Fleet fleet, Instant now) {
    this.fleet = fleet;
    this.state = fleet.state();
    this.settings = fleet.settings().alerts();
    this.polled = fleet.progress().polled();
    this.now = now;
  }

  /**
   * Updates the fleet's firing alerts, and returns the records to publish.
   *
   * @param listeningSince since when input has been read without a backlog
   */
  public static List<Alert> review(Fleet fleet, Instant now, Instant listeningSince) {
    FleetAlerts alerts = new FleetAlerts(fleet, now);
    if (!fleet.isLive()
        || fleet.isRetired()
        || fleet.heard().plus(alerts.settings.forgetAfter()).isBefore(now)) {
      return resolveAll(fleet, now);
    }
    if (fleet.state().getStaleFrom() == null) {
      alerts.episode();
    }
    alerts.silence(listeningSince);
    return alerts.news;
  }

  public static List<Alert> resolveAll(Fleet fleet, Instant now) {
    FleetAlerts alerts = new FleetAlerts(fleet, now);
    List.copyOf(fleet.state().getFiring()).forEach(a -> alerts.set(a.getKind(), null, false));
    return alerts.news;
  }

  private void episode() {
    TrackedEpisode tracked = state.getLastEpisode();
    Concern lag = null;
    Concern blocked = null;
    Concern maximum = null;
    boolean mayStart = !polled.plus(Instants.longer(RECENT, threeIntervals())).isBefore(now);
    if (tracked != null && tracked.getUntil().isAfter(polled)) {
      Episode episode = tracked.getEpisode();
      Instant high = tracked.getHighThrough();
      if (episode.getOutcome() == Outcome.BLOCKED) {
        blocked = FleetConcerns.blocked(tracked);
      } else if (isLateDecision(episode)) {
        lag = FleetConcerns.lateDecision(tracked);
      } else if (episode.getOutcome() != Outcome.DECIDED && episode.getOverLimit()) {
        mayStart &= high == null || isStillHigh(episode, high);
        if (episode.getOutcome() == Outcome.AT_MAX) {
          maximum = atMaximum(tracked);
        } else {
          lag = FleetConcerns.noDecision(episode);
        }
      }
    }
    set(AlertKind.DECISION_LAG_OVER_LIMIT, lag, mayStart);
    set(AlertKind.SCALING_BLOCKED, blocked, mayStart);
    set(AlertKind.FLEET_AT_MAXIMUM, maximum, mayStart);
  }

  /** An episode stays at-max after its maximum is raised, but the alert is about the present. */
  private @Nullable Concern atMaximum(TrackedEpisode tracked) {
    Integer maximum = new Policy(state.getStatus().getPolicy(), null).maxCapacity();
    Integer baseline = tracked.getEpisode().getBaseline();
    boolean hasRoom = maximum != null && baseline != null && baseline < maximum;
    return hasRoom || tracked.getAsked() != null
        ? null
        : FleetConcerns.atMaximum(tracked.getEpisode(), maximum);
  }

  /** Only a decision that is late whatever its uncertainty accuses the policy. */
  private boolean isLateDecision(Episode episode) {
    Double lag = episode.getDecisionLagSeconds();
    return lag != null
        && lag - Objects.requireNonNullElse(episode.getUncertaintySeconds(), 0.0)
            > episode.getLimitSeconds()
        && Instants.plus(episode.getOnset(), lag).plus(settings.lateDecisionHold()).isAfter(polled);
  }

  /** Metrics trail polls, so when the limit passes, load may have fallen back unseen. */
  private boolean isStillHigh(Episode episode, Instant highThrough) {
    Instant deadline = Instants.plus(episode.getOnset(), episode.getLimitSeconds());
    if (highThrough.plus(OLDEST_METRIC).isBefore(polled)) {
      return false;
    }
    return !highThrough.isBefore(deadline)
        || !state.getReportsMetrics()
        || (!polled.isBefore(deadline.plus(settings.metricDelay()))
            && fleet.source(Topics.METRICS).getHeard().plus(METRICS_IN_FLIGHT).isBefore(now));
  }

  private void silence(Instant listeningSince) {
    Duration patience = Instants.longer(settings.quietAfter(), threeIntervals());
    Instant heard = fleet.source(Topics.CAPACITY).getHeard();
    Concern concern = null;
    if (state.getPollIntervalSeconds() != null) {
      if (heard.plus(patience).isBefore(now)) {
        concern = FleetConcerns.quiet(fleet.timeline().fleet(), Topics.CAPACITY, heard);
      } else {
        patience = patience.multipliedBy(SLOWER_SOURCES);
        concern =
            state.getReportsMetrics()
                ? silent(Topics.METRICS, Instants.longer(patience, METRICS_IN_FLIGHT))
                : null;
        if (concern == null && state.getReportsActivities()) {
          concern = silent(Topics.ACTIVITIES, patience);
        }
      }
    }
    boolean wasPolledLive = !polled.plus(RECENT).isBefore(heard);
    set(
        AlertKind.SOURCE_QUIET,
        concern,
        wasPolledLive && listeningSince.plus(patience).isBefore(now));
  }

  private @Nullable Concern silent(Topic<?> topic, Duration patience) {
    Instant heard = fleet.source(topic).getHeard();
    Instant since = heard.equals(Instants.BEGINNING) ? state.getFirstSeen() : heard;
    return Instants.max(since, fleet.promised(topic)).plus(patience).isBefore(now)
        ? FleetConcerns.quiet(fleet.timeline().fleet(), topic, since)
        : null;
  }

  private Duration threeIntervals() {
    return Duration.ofSeconds(3L * Objects.requireNonNullElse(state.getPollIntervalSeconds(), 0));
  }

  private void set(AlertKind kind, @Nullable Concern concern, boolean mayStart) {
    List<Alert> firing = new ArrayList<>(state.getFiring());
    Alert previous = firing.stream().filter(a -> a.getKind() == kind).findAny().orElse(null);
    if (previous == null && (concern == null || !mayStart)) {
      return;
    }
    FleetId id = fleet.timeline().fleet();
    Map<String, String> labels =
        Map.of("resource", id.getResource(), "region", id.getRegion(), "account", id.getAccount());
    Alert next = new AlertIdentity(kind, labels).next(previous, concern, now).orElse(null);
    if (next != null) {
      news.add(next);
      firing.removeIf(alert -> alert.getKind() == kind);
      if (next.getState() == AlertState.FIRING) {
        firing.add(next);
      }
      state.setFiring(firing);
    }
  }
}
