package io.fleetwatch.app.replay;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.app.report.Amounts;
import io.fleetwatch.app.text.TextTable;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.policies.ModelledFleet.Scene;
import io.fleetwatch.streams.replay.DecisionMatch;
import io.fleetwatch.streams.replay.ModelledDay;
import io.fleetwatch.streams.replay.ModelledWait;
import io.fleetwatch.streams.replay.OwnPolicy;
import io.fleetwatch.streams.replay.ReplayRanking.Place;
import io.fleetwatch.streams.study.Figures;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A replay's findings in the words that its outputs share. */
record ReplayWording(ReplayFindings findings) {
  static final String MODELLED = "Every figure is modelled, not measured. Times are UTC.";
  static final String KEY =
      "Breach is the share of demand that came while the fleet was short, on the policy's worst day. A wait lasts while fewer are desired than needed, and is a decision lag if a decision ends it.";

  private static final int MOST_REASONS = 3;

  String scope() {
    Scene scene = findings.yardstick().scene();
    Instant to = scene.demand().end();
    return "%s, %s to %s (%s)"
        .formatted(
            FleetNames.describe(findings.fleet()),
            Amounts.time(scene.from()),
            Amounts.time(to),
            Amounts.duration(Instants.seconds(scene.from(), to)));
  }

  String match() {
    OwnPolicy own = findings.own();
    if (own == null) {
      return "The models were not checked against this fleet's own decisions.";
    }
    DecisionMatch match = own.match();
    return "The fleet's own policy (%s) matches %s: %d of %d recorded and %d modelled decisions agree in count, and within %s in time."
        .formatted(
            requireNonNullElse(own.given(), "rebuilt from the recording"),
            Amounts.percent(match.share()),
            match.matched(),
            match.recorded(),
            match.replayed(),
            Amounts.duration((double) match.slack().toSeconds()));
  }

  String verdict() {
    if (findings.isDistrusted()) {
      return "No winner: the fleet's own policy matches badly, so the rest can't be trusted.";
    } else if (findings.winner() == null) {
      return "No policy is feasible with a limit of %s on decision lag. --max-lag sets that limit."
          .formatted(limit());
    }
    return "Modelled winner: %s, with a limit of %s on decision lag."
        .formatted(findings.winner(), limit());
  }

  TextTable table() {
    TextTable table =
        new TextTable(
            ">rank",
            "<policy",
            "<feasible",
            ">breach",
            ">median lag",
            ">longest wait",
            ">short",
            ">decisions",
            findings.pricePerHour() == null ? ">instance-hours" : ">cost");
    for (Place place : findings.places()) {
      PolicyFindings policy = findings.findings(place);
      Elasticity elasticity = policy.elasticity();
      LagSpread lag = policy.decisionLag();
      table.row(
          String.valueOf(place.rank()),
          policy.name(),
          place.isFeasible() ? "yes" : "no",
          breach(place.worstDay()),
          lag == null ? "-" : Amounts.duration(lag.getP50Seconds()),
          Amounts.duration(policy.longestWaitSeconds()),
          Amounts.duration(elasticity.shortSeconds()),
          String.valueOf(policy.decisions().size()),
          Amounts.number(
              requireNonNullElse(findings.cost(elasticity), elasticity.instanceHours()), 2));
    }
    return table;
  }

  /** Why it is not feasible, on its worst days. */
  List<String> reasons(Place place) {
    List<ModelledDay> failed = place.failedDays();
    List<String> reasons = new ArrayList<>();
    failed.stream()
        .sorted(Comparator.comparingDouble(ModelledDay::breachPercent).reversed())
        .limit(MOST_REASONS)
        .forEach(day -> reasons.add(reason(day)));
    if (failed.size() > MOST_REASONS) {
      reasons.add("It fails on " + Amounts.counted(failed.size() - MOST_REASONS, "more day") + ".");
    }
    return reasons;
  }

  private String reason(ModelledDay day) {
    String breached =
        "On the day from %s, breach was %s".formatted(Amounts.time(day.from()), breach(day));
    Double most = findings.limits().maxBreachPercent();
    ModelledWait wait = day.worst();
    if (most != null && day.breachPercent() > most) {
      return "%s, over the limit of %s%%.".formatted(breached, Figures.number(most));
    } else if (wait == null) {
      return breached + ", and nothing shows that it decides in time.";
    }
    String how =
        switch (wait.outcome()) {
          case DECIDED -> "it took %s to decide";
          case AT_MAX -> "it was held at its maximum for %s";
          default -> "it did not ask for more in %s";
        };
    return "%s, and from %s %s."
        .formatted(
            breached,
            Amounts.time(wait.onset()),
            how.replace("%s", Amounts.duration(wait.seconds())));
  }

  private static String breach(ModelledDay day) {
    return Amounts.percent(day.breachPercent() / 100);
  }

  private String limit() {
    return Amounts.duration(findings.yardstick().limitSeconds());
  }
}
