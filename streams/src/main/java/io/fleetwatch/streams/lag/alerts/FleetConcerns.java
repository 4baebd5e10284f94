package io.fleetwatch.streams.lag.alerts;

import static io.fleetwatch.streams.study.Figures.number;
import static io.fleetwatch.streams.study.Figures.seconds;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.OnsetSource;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.alerts.Concern;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What fleet alerts say. None quotes a running clock, so an alert changes only with its facts. */
final class FleetConcerns {
  private static final int QUOTED_CHARACTERS = 500;

  private FleetConcerns() {}

  static Concern noDecision(Episode episode) {
    String limit = seconds(episode.getLimitSeconds());
    String alarm;
    String action;
    if (episode.getAlarmLagSeconds() != null) {
      alarm = " Its alarm fired after " + seconds(episode.getAlarmLagSeconds()) + ".";
      action = "look for a cooldown, suspended scaling or an update in progress.";
    } else if (episode.getOnsetSource() == OnsetSource.LATENCY) {
      alarm = " No scale-out alarm is known to have fired.";
      action = "check that the policy watches a metric that rises with this traffic.";
    } else {
      alarm = "";
      action = "check the alarm's state and evaluation time, and whether scaling is suspended.";
    }
    return new Concern(
        urgency(episode),
        "%s has not scaled out within %s".formatted(episode.getFleet().getResource(), limit),
        "%s, and %s later the policy had not asked for more than %s.%s"
            .formatted(rise(episode), limit, episode.getBaseline(), alarm),
        evidence(episode),
        "Raise the desired count by hand if users are affected, then " + action);
  }

  static Concern lateDecision(TrackedEpisode tracked) {
    Episode episode = tracked.getEpisode();
    String lag = seconds(requireNonNull(episode.getDecisionLagSeconds()));
    String limit = seconds(episode.getLimitSeconds());
    return new Concern(
        Severity.WARNING,
        "%s took %s to scale out, over the limit of %s"
            .formatted(episode.getFleet().getResource(), lag, limit),
        "%s, and the policy took %s to go from %s to %s. That capacity is not in service yet."
            .formatted(rise(episode), lag, episode.getBaseline(), tracked.getAsked()),
        evidence(episode),
        "Shorten the alarm's period or evaluation count, or scale on a metric that rises sooner."
            + " If this lag is acceptable, raise the fleet's max_decision_lag.");
  }

  static Concern blocked(TrackedEpisode tracked) {
    Episode episode = tracked.getEpisode();
    Map<String, String> evidence = evidence(episode);
    put(evidence, "asked_for", tracked.getAsked());
    String refusal = tracked.getRefusal();
    if (refusal != null) {
      evidence.put("refusal", refusal.substring(0, Math.min(refusal.length(), QUOTED_CHARACTERS)));
    }
    return new Concern(
        urgency(episode),
        "%s cannot scale out: its requests fail".formatted(episode.getFleet().getResource()),
        "%s. The policy asked to go from %s to %s, and every request failed or went unfulfilled."
            .formatted(rise(episode), episode.getBaseline(), tracked.getAsked()),
        evidence,
        "Read the scaling activity's status message. Raise the quota, or use another instance type"
            + " or zone if capacity is short.");
  }

  static Concern atMaximum(Episode episode, @Nullable Integer maximum) {
    return new Concern(
        Severity.WARNING,
        "%s is under load at its maximum%s"
            .formatted(episode.getFleet().getResource(), maximum == null ? "" : " of " + maximum),
        "%s and was still high %s later, but the policy may not ask for more than %s."
            .formatted(rise(episode), seconds(episode.getLimitSeconds()), episode.getBaseline()),
        evidence(episode),
        "Raise the fleet's maximum capacity, or shed or reroute load.");
  }

  static Concern quiet(FleetId fleet, Topic<?> source, Instant since) {
    String what = source.equals(Topics.CAPACITY) ? "capacity polls" : source.name();
    Instant shown = since.truncatedTo(ChronoUnit.SECONDS);
    return new Concern(
        Severity.WARNING,
        "No %s are arriving for %s".formatted(what, fleet.getResource()),
        "No %s have arrived since %s, so a policy that fails to scale may go unnoticed."
            .formatted(what, shown),
        Map.of("source", source.name(), "silent_since", shown.toString()),
        "Run `fleetwatch doctor` and read the poller's log: look for expired credentials, a missing"
            + " permission, throttling or a deleted fleet.");
  }

  /** A run is an experiment that someone is watching, so it wakes nobody. */
  private static Severity urgency(Episode episode) {
    return episode.getRunId() == null ? Severity.CRITICAL : Severity.WARNING;
  }

  private static String rise(Episode episode) {
    String what =
        switch (episode.getOnsetSource()) {
          case LATENCY -> "Latency went over the SLO";
          case LOAD -> "Load went over its threshold";
          default -> "Load spiked in run " + episode.getRunId();
        };
    return what + " at " + episode.getOnset().truncatedTo(ChronoUnit.SECONDS);
  }

  private static Map<String, String> evidence(Episode episode) {
    Map<String, String> evidence = new TreeMap<>();
    put(evidence, "onset", episode.getOnset());
    put(evidence, "onset_source", Records.word(episode.getOnsetSource()));
    put(evidence, "outcome", Records.word(episode.getOutcome()));
    put(evidence, "baseline", episode.getBaseline());
    put(evidence, "limit_seconds", episode.getLimitSeconds());
    put(evidence, "alarm_lag_seconds", episode.getAlarmLagSeconds());
    put(evidence, "decision_lag_seconds", episode.getDecisionLagSeconds());
    put(evidence, "policy", episode.getPolicy());
    put(evidence, "run_id", episode.getRunId());
    return evidence;
  }

  private static void put(Map<String, String> evidence, String name, @Nullable Object value) {
    if (value != null) {
      evidence.put(name, value instanceof Double figure ? number(figure) : value.toString());
    }
  }
}
