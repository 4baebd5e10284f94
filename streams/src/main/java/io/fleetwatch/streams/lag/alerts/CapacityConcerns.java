package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.streams.alerts.Concern;
import io.fleetwatch.streams.lag.rules.LoadSilence;
import java.time.Instant;
import java.util.Map;

/** What the alerts about a fleet's counts say. None quotes a running clock. */
record CapacityConcerns(FleetView fleet, CapacityPoll poll) {
  Concern down(Instant since) {
    return new Concern(
        Severity.CRITICAL,
        resource() + " has nothing in service",
        "The fleet was serving, and since %s none of the %s desired has been in service.%s"
            .formatted(FleetEvidence.shown(since), poll.getDesired(), shortfall()),
        evidence(since),
        "Reroute traffic, and roll back if a deploy began then. " + advice().findCapacity());
  }

  Concern notArriving(Instant since, boolean overloaded) {
    return new Concern(
        overloaded ? Severity.CRITICAL : Severity.WARNING,
        "%s has %s of %s in service, and the rest is not arriving"
            .formatted(resource(), poll.getCurrent(), poll.getDesired()),
        "No more capacity has come into service since %s. %s%s"
            .formatted(
                FleetEvidence.shown(since),
                overloaded
                    ? "What is in service can't carry the load."
                    : "No metric shows overload at present.",
                shortfall()),
        evidence(since),
        advice().findCapacity());
  }

  Concern blind(Instant since, boolean seenCalm) {
    String trouble =
        poll.getReason() == AutoscalerReason.CANNOT_SCALE ? "set the count" : "read its metric";
    return new Concern(
        seenCalm ? Severity.WARNING : Severity.CRITICAL,
        "%s cannot scale: its autoscaler can't %s".formatted(resource(), trouble),
        "The autoscaler has been unable to %s since %s. %s%s"
            .formatted(
                trouble,
                FleetEvidence.shown(since),
                seenCalm
                    ? "Other metrics show no overload at present."
                    : "Nothing shows that the fleet is coping.",
                FleetEvidence.quoting("The autoscaler says", poll.getReasonText())),
        evidence(since),
        advice().scaleByHand() + " " + advice().about(poll.getReason()));
  }

  Concern silent(LoadSilence silence) {
    return new Concern(
        silence.stillServes() ? Severity.CRITICAL : Severity.WARNING,
        resource() + " may be unable to scale: its load metric has stopped",
        "The metric that the policy scales on has had no value since %s. %s"
            .formatted(
                FleetEvidence.shown(silence.since()),
                silence.stillServes()
                    ? "Latency shows that requests are still being served."
                    : "The fleet was busy then, and nothing shows whether it has traffic now."),
        evidence(silence.since()),
        advice().about(AutoscalerReason.METRIC_UNAVAILABLE) + " " + advice().scaleByHand());
  }

  private Map<String, String> evidence(Instant since) {
    return new FleetEvidence()
        .put("since", FleetEvidence.shown(since))
        .put("desired", poll.getDesired())
        .put("in_service", poll.getCurrent())
        .put("reason", poll.getReason())
        .put("reason_text", poll.getReasonText())
        .put("shortfall", poll.getShortfallText())
        .values();
  }

  private String shortfall() {
    return FleetEvidence.quoting("The platform says", poll.getShortfallText());
  }

  private String resource() {
    return fleet.status().getFleet().getResource();
  }

  private Advice advice() {
    return new Advice(fleet.policy().platform());
  }
}
