package io.fleetwatch.streams.lag.alerts;

import static io.fleetwatch.streams.study.Figures.seconds;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagParts;
import io.fleetwatch.schemas.lag.OnsetSource;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.alerts.Concern;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the alerts about an episode say. None quotes a running clock, so each changes only with its
 * facts.
 */
final class EpisodeConcerns {
  private static final String ASKED_FOR = "asked_for";

  private final TrackedEpisode tracked;
  private final Episode episode;
  private final String resource;
  private final Advice advice;

  EpisodeConcerns(TrackedEpisode tracked, Platform platform) {
    this.tracked = tracked;
    this.episode = tracked.getEpisode();
    this.resource = episode.getFleet().getResource();
    this.advice = new Advice(platform);
  }

  Concern noDecision() {
    boolean alarmFired = episode.getAlarmLagSeconds() != null;
    String alarm =
        alarmFired
            ? " Its alarm fired after "
                + seconds(requireNonNull(episode.getAlarmLagSeconds()))
                + "."
            : "";
    String next =
        episode.getOnsetSource() == OnsetSource.LATENCY && !alarmFired
            ? "Then check that the policy watches a metric that rises with this traffic."
            : advice.findCause(alarmFired);
    return new Concern(
        Severity.CRITICAL,
        "%s has not scaled out within %s".formatted(resource, limit()),
        "%s, and %s later the policy had not asked for more than %s.%s%s%s"
            .formatted(
                rise(),
                limit(),
                episode.getBaseline(),
                alarm,
                parts("The limit allows for"),
                reason()),
        evidence().values(),
        advice.scaleByHand() + " " + requireNonNullElse(advice.about(episode.getReason()), next));
  }

  Concern notWoken() {
    return new Concern(
        Severity.CRITICAL,
        resource + " has demand, and is still at zero",
        "%s, and %s later the policy had asked for no capacity.%s"
            .formatted(rise(), limit(), reason()),
        evidence().values(),
        advice.scaleByHand()
            + " "
            + requireNonNullElse(advice.about(episode.getReason()), advice.checkWake()));
  }

  Concern lateDecision() {
    String lag = seconds(requireNonNull(episode.getDecisionLagSeconds()));
    return new Concern(
        Severity.WARNING,
        "%s took %s to scale out, over the limit of %s".formatted(resource, lag, limit()),
        "%s, and the policy took %s to go from %s to %s.%s%s"
            .formatted(
                rise(),
                lag,
                episode.getBaseline(),
                tracked.getAsked(),
                parts("That time was"),
                reason()),
        evidence().values(),
        requireNonNullElse(advice.about(episode.getReason()), advice.decideSooner())
            + " If this lag is acceptable, raise the fleet's max_decision_lag.");
  }

  Concern blocked(boolean outOfTime) {
    return new Concern(
        outOfTime ? Severity.CRITICAL : Severity.WARNING,
        resource + " cannot scale out: its requests fail",
        "%s. The policy asked to go from %s to %s, and every attempt has failed.%s"
            .formatted(
                rise(),
                episode.getBaseline(),
                tracked.getAsked(),
                FleetEvidence.quoting("The platform says", tracked.getRefusal())),
        evidence().put(ASKED_FOR, tracked.getAsked()).put("refusal", tracked.getRefusal()).values(),
        advice.findCapacity());
  }

  /** Whether the alert is one that {@link #blocked} made. */
  static boolean isRefusal(Alert alert) {
    return alert.getEvidence().containsKey(ASKED_FOR);
  }

  Concern atMaximum(@Nullable Integer maximum, boolean breachesSlo) {
    return new Concern(
        breachesSlo ? Severity.CRITICAL : Severity.WARNING,
        "%s is under load at its maximum%s"
            .formatted(resource, maximum == null ? "" : " of " + maximum),
        "%s and was still high %s later, but the policy may not ask for more than %s.%s"
            .formatted(
                rise(),
                limit(),
                episode.getBaseline(),
                breachesSlo ? " Latency is over the SLO." : ""),
        evidence().values(),
        advice.raiseMaximum());
  }

  private String limit() {
    return seconds(episode.getLimitSeconds());
  }

  private String rise() {
    String what =
        switch (episode.getOnsetSource()) {
          case LATENCY -> "Latency went over the SLO";
          case LOAD -> "Load went over its threshold";
          case DEMAND -> "Demand arrived";
          case SPIKE, NONE -> "Load spiked in run " + episode.getRunId();
        };
    return what + " at " + FleetEvidence.shown(episode.getOnset());
  }

  /** Nothing, unless some part is known. */
  private String parts(String lead) {
    LagParts parts = requireNonNullElse(episode.getLagParts(), new LagParts());
    List<String> known = new ArrayList<>();
    addPart(known, parts.getAlarmEvaluationSeconds(), "alarm evaluation");
    addPart(known, parts.getMetricDelaySeconds(), "metric delay");
    addPart(known, parts.getCooldownSeconds(), "cooldown or stabilisation");
    if (known.isEmpty()) {
      return "";
    }
    addPart(known, parts.getRestSeconds(), "other delay");
    return " %s %s.".formatted(lead, String.join(", ", known));
  }

  private static void addPart(List<String> parts, @Nullable Double seconds, String name) {
    if (seconds != null && seconds > 0) {
      parts.add(seconds(seconds) + " of " + name);
    }
  }

  private String reason() {
    String sentence =
        switch (requireNonNullElse(episode.getReason(), AutoscalerReason.OTHER)) {
          case METRIC_UNAVAILABLE -> " The autoscaler could not read its metric.";
          case SUSPENDED -> " Scaling was suspended.";
          case AT_MAXIMUM -> " The fleet was at its maximum.";
          case UPDATING -> " An update was in progress.";
          case STABILIZING -> " The autoscaler was waiting for load to stabilise.";
          case RATE_LIMITED -> " The autoscaler had reached its limit on how fast it may grow.";
          case CANNOT_SCALE -> " The autoscaler could not set the count.";
          case OTHER -> "";
        };
    return sentence + FleetEvidence.quoting("The autoscaler says", episode.getReasonText());
  }

  private FleetEvidence evidence() {
    LagParts parts = requireNonNullElse(episode.getLagParts(), new LagParts());
    return new FleetEvidence()
        .put("onset", episode.getOnset())
        .put("onset_source", episode.getOnsetSource())
        .put("outcome", episode.getOutcome())
        .put("baseline", episode.getBaseline())
        .put("limit_seconds", episode.getLimitSeconds())
        .put("alarm_lag_seconds", episode.getAlarmLagSeconds())
        .put("decision_lag_seconds", episode.getDecisionLagSeconds())
        .put("metric_delay_seconds", parts.getMetricDelaySeconds())
        .put("alarm_evaluation_seconds", parts.getAlarmEvaluationSeconds())
        .put("cooldown_seconds", parts.getCooldownSeconds())
        .put("rest_seconds", parts.getRestSeconds())
        .put("reason", episode.getReason())
        .put("reason_text", episode.getReasonText())
        .put("policy", episode.getPolicy())
        .put("run_id", episode.getRunId());
  }
}
