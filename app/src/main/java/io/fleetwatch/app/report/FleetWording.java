package io.fleetwatch.app.report;

import static io.fleetwatch.app.report.Amounts.UNKNOWN;
import static io.fleetwatch.app.report.Amounts.counted;
import static io.fleetwatch.app.report.Amounts.duration;
import static io.fleetwatch.app.report.Amounts.number;
import static io.fleetwatch.app.report.Amounts.percent;
import static io.fleetwatch.app.report.Amounts.time;
import static java.util.stream.Collectors.joining;

import io.fleetwatch.app.text.TextTable;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.LagParts;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.streams.elasticity.Elasticity;
import io.fleetwatch.streams.lag.Incident;
import io.fleetwatch.streams.lag.rules.Instants;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One fleet's findings in the words that the terminal and the page share. */
record FleetWording(FleetFindings fleet) {
  static final String METHOD =
      "Times are UTC. Need is the fewest replicas that keep load within the scale-out threshold, and idle is what was in service beyond that.";

  /** One headline figure, and what qualifies it. */
  record Figure(String name, String value, String detail) {}

  String name() {
    return FleetNames.describe(fleet.fleet());
  }

  String span() {
    return "%s to %s (%s)"
        .formatted(
            time(fleet.from()),
            time(fleet.to()),
            duration(Instants.seconds(fleet.from(), fleet.to())));
  }

  String verdict() {
    long warnings = fleet.incidents().size() - fleet.pages();
    String judged = percent(fleet.coverage().judgedShare());
    String alerts = warnings == 0 ? "No alert" : "No page, but " + counted(warnings, "warning");
    return switch (fleet.status()) {
      case PAGED ->
          "%s would have been sent%s.%s"
              .formatted(
                  counted(fleet.pages(), "page"),
                  warnings == 0 ? "" : ", and " + counted(warnings, "warning"),
                  fleet.coverage().doubts().isEmpty()
                      ? ""
                      : " Only " + judged + " of the time could be judged.");
      case NOT_JUDGED -> "Not judged: the data can't show whether this fleet scaled in time.";
      case PARTLY_JUDGED ->
          "Only %s of the time could be judged. %s in that part.".formatted(judged, alerts);
      case WARNED -> alerts + ". " + judged + " of the time was judged.";
      case HEALTHY -> "No alert would have been sent. " + judged + " of the time was judged.";
    };
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>(fleet.coverage().doubts());
    notes.addAll(fleet.caveats());
    if (fleet.elasticity() != null && fleet.elasticity().estimated()) {
      notes.add(
          "Where the count in service is unknown, the desired count stands in, so the figures marked \"about\" are estimates.");
    }
    return notes;
  }

  List<Figure> figures() {
    List<Figure> figures = new ArrayList<>();
    figures.add(episodeCount());
    figures.add(lag("Decision lag", fleet.decisionLag(), "no decision was seen"));
    figures.add(
        lag("Availability lag", fleet.availabilityLag(), "no new capacity was seen to arrive"));
    Elasticity elasticity = fleet.elasticity();
    if (elasticity == null) {
      Stream.of("Short of capacity", "Scale-in lag", "Idle", "Idle cost")
          .forEach(
              name ->
                  figures.add(new Figure(name, UNKNOWN, "needs counts, load and its threshold")));
      return figures;
    }
    String about = elasticity.estimated() ? "about " : "";
    figures.add(
        new Figure(
            "Short of capacity",
            about + duration(elasticity.shortSeconds()),
            "%s of the %s measured"
                .formatted(
                    percent(elasticity.shortShare()), duration(elasticity.measuredSeconds()))));
    figures.add(
        lag(
            "Scale-in lag",
            fleet.scaleInLag(),
            "no scale-in was timed; the longest surplus lasted "
                + duration(fleet.scaleIns().longestSurplusSeconds())));
    double kept = elasticity.idleAtMinimumHours();
    figures.add(
        new Figure(
            "Idle",
            about + number(elasticity.idleInstanceHours(), 1) + " instance-hours",
            "of "
                + number(elasticity.instanceHours(), 1)
                + (kept == 0 ? "" : "; the minimum count keeps " + number(kept, 1))));
    Double cost = fleet.idleCost();
    figures.add(
        cost == null
            ? new Figure("Idle cost", UNKNOWN, "give --price for one instance-hour")
            : new Figure(
                "Idle cost",
                about + number(cost, 2),
                "at " + fleet.pricePerHour() + " an instance-hour"));
    return figures;
  }

  /** Pages before warnings, and the latest of each, in order of time. */
  List<Incident> incidents(int most) {
    return fleet.incidents().stream()
        .sorted(Comparator.comparing(Incident::paged).thenComparing(Incident::startedAt).reversed())
        .limit(most)
        .sorted(Comparator.comparing(Incident::startedAt))
        .toList();
  }

  /** An incident that began as a warning woke nobody until later. */
  static String level(Incident incident) {
    if (!incident.paged()) {
      return "warning";
    }
    Instant pagedAt = incident.worst().getUpdatedAt();
    return pagedAt.equals(incident.startedAt())
        ? "page"
        : "page after " + duration(Instants.seconds(incident.startedAt(), pagedAt));
  }

  static String length(Incident incident) {
    Instant end = incident.endedAt();
    return end == null ? "still firing" : duration(Instants.seconds(incident.startedAt(), end));
  }

  /** Those over their limit and then the slowest, in order of time. */
  TextTable episodes(int most) {
    TextTable table =
        new TextTable(
            "<onset", "<outcome", ">from", ">to", ">decision", ">limit", ">available", "<why");
    fleet.episodes().stream()
        .sorted(
            Comparator.comparing(Episode::getOverLimit)
                .thenComparing(e -> Objects.requireNonNullElse(e.getDecisionLagSeconds(), 0.0))
                .reversed())
        .limit(most)
        .sorted(Comparator.comparing(Episode::getOnset))
        .forEach(
            e ->
                table.row(
                    time(e.getOnset()),
                    Records.word(e.getOutcome()) + (e.getOverLimit() ? ", over limit" : ""),
                    Objects.toString(e.getBaseline(), "-"),
                    Objects.toString(e.getPeakDesired(), "-"),
                    decision(e),
                    duration(e.getLimitSeconds()),
                    e.getAvailabilityLagSeconds() == null
                        ? "-"
                        : duration(e.getAvailabilityLagSeconds()),
                    why(e)));
    return table;
  }

  static String heading(String all, String chosen, int count, int most) {
    return count <= most
        ? all
        : "%s: the %d %s of %d (--json has all)".formatted(all, most, chosen, count);
  }

  private Figure episodeCount() {
    List<Episode> episodes = fleet.episodes();
    if (episodes.isEmpty() && fleet.coverage().judgedShare() == 0) {
      return new Figure("Episodes", UNKNOWN, "");
    }
    Map<Outcome, Integer> outcomes = new EnumMap<>(Outcome.class);
    episodes.forEach(episode -> outcomes.merge(episode.getOutcome(), 1, Integer::sum));
    long late = episodes.stream().filter(Episode::getOverLimit).count();
    return new Figure(
        "Episodes",
        String.valueOf(episodes.size()),
        outcomes.entrySet().stream()
                .map(outcome -> outcome.getValue() + " " + Records.word(outcome.getKey()))
                .collect(joining(", "))
            + (late == 0 ? "" : "; " + late + " over the limit"));
  }

  private static Figure lag(String name, @Nullable LagSpread spread, String whyUnknown) {
    return spread == null
        ? new Figure(name, UNKNOWN, whyUnknown)
        : new Figure(
            name,
            duration(spread.getP50Seconds()),
            "median; p95 %s, longest %s"
                .formatted(duration(spread.getP95Seconds()), duration(spread.getMaxSeconds())));
  }

  /** A decision that only a poll shows lies between that poll and the one before. */
  private static String decision(Episode episode) {
    Double lag = episode.getDecisionLagSeconds();
    if (lag == null) {
      return "-";
    }
    String least =
        duration(
            Math.max(0, lag - Objects.requireNonNullElse(episode.getUncertaintySeconds(), 0.0)));
    return least.equals(duration(lag)) ? least : least + " to " + duration(lag);
  }

  private static String why(Episode episode) {
    List<String> said = new ArrayList<>();
    LagParts parts = episode.getLagParts();
    if (parts != null) {
      addPart(said, "metric delay", parts.getMetricDelaySeconds());
      addPart(said, "alarm evaluation", parts.getAlarmEvaluationSeconds());
      addPart(said, "cooldown or stabilisation", parts.getCooldownSeconds());
      if (!said.isEmpty()) {
        addPart(said, "the rest", parts.getRestSeconds());
      }
    }
    if (episode.getReason() != null) {
      said.add(
          "the autoscaler says "
              + Records.word(episode.getReason())
              + (episode.getReasonText() == null ? "" : ": " + episode.getReasonText()));
    }
    return String.join(", ", said);
  }

  private static void addPart(List<String> said, String name, @Nullable Double seconds) {
    if (seconds != null && seconds > 0) {
      said.add(name + " " + duration(seconds));
    }
  }
}
