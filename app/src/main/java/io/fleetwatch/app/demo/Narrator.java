package io.fleetwatch.app.demo;

import com.google.errorprone.annotations.FormatMethod;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.app.study.StudyResult;
import io.fleetwatch.app.study.StudyTable;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Prints the demo's findings as they reach the output topics, which are its only source of figures.
 */
final class Narrator implements AutoCloseable {
  private static final List<String> FLEETS =
      List.of(FleetStory.FAST, FleetStory.SLOW, FleetStory.STUCK);

  /** Enough greedy tokens for a replica's silence to mean something. */
  private static final int TOKENS_TO_TELL = 2_000;

  private final PrintWriter out;
  private final Follower follower;
  private final Map<String, String> said = new HashMap<>();
  private final Map<String, Episode> episodes = new TreeMap<>();
  private final Map<String, TokenTotal> replicas = new TreeMap<>();
  private final Map<String, ReplicaComparison> comparisons = new TreeMap<>();
  private final Map<String, Alert> alerts = new TreeMap<>();
  private final Map<String, Trial> trials = new TreeMap<>();
  private final Map<String, Ranking> rankings = new TreeMap<>();

  Narrator(Cluster cluster, PrintWriter out) {
    this.out = out;
    this.follower = new Follower(cluster, "demo");
    follower
        .on(Topics.EPISODES, keep(episodes, this::episode))
        .on(Topics.VIOLATIONS, keep(new HashMap<>(), this::violation))
        .on(Topics.ALERTS, keep(alerts, this::alert))
        .on(Topics.TOKEN_TOTALS, keep(replicas, total -> {}))
        .on(Topics.DRIFT, keep(comparisons, comparison -> {}))
        .on(Topics.TRIALS, keep(trials, trial -> {}))
        .on(Topics.RANKINGS, keep(rankings, ranking -> {}))
        .start();
  }

  /** What the topics have yet to show. */
  synchronized List<String> untold() {
    Map<String, Boolean> told = new TreeMap<>();
    FLEETS.forEach(
        fleet ->
            told.put("an episode of " + fleet, first(fleet).filter(Narrator::isNews).isPresent()));
    told.put(
        "both decisions",
        FLEETS.stream()
                .flatMap(f -> first(f).stream())
                .filter(e -> e.getDecisionLagSeconds() != null)
                .count()
            >= 2);
    told.put(
        "the stuck fleet's alert",
        alerts.values().stream().anyMatch(a -> a.getLabels().containsValue(FleetStory.STUCK)));
    told.put(
        "the starved fleet's alert",
        alerts.values().stream().anyMatch(a -> a.getKind() == AlertKind.CAPACITY_NOT_ARRIVING));
    told.put(
        "the leak's alert", leak().filter(a -> a.getSeverity() == Severity.CRITICAL).isPresent());
    told.put(
        "both replicas' tokens",
        tapped().stream().filter(r -> verified(r.getCounts()) >= TOKENS_TO_TELL).count() >= 2);
    told.put(
        "the drifting replica",
        !comparisons.isEmpty()
            && alerts.values().stream().anyMatch(a -> a.getKind() == AlertKind.REPLICA_DRIFT));
    told.put(
        "the study",
        trials.values().stream().filter(Trial::getSettled).count() == StudyStory.TRIALS
            && rankings.values().stream()
                .anyMatch(r -> r.getSettled() && r.getTime().equals(lastTrialEnd())));
    told.values().removeIf(done -> done);
    return List.copyOf(told.keySet());
  }

  /** Stops following, and sums up. */
  void conclude() {
    follower.close();
    synchronized (this) {
      out.printf("%nHow long each policy took to decide, apart from the wait for capacity%n");
      FLEETS.forEach(fleet -> first(fleet).ifPresent(e -> line("  %-40s %s", fleet, lags(e))));
      out.printf("%nGreedy tokens that were not the best token%n");
      tapped()
          .forEach(
              r ->
                  line(
                      "  %-12s %,d of %,d verified",
                      r.getReplica(), violations(r.getCounts()), verified(r.getCounts())));
      leak()
          .ifPresent(
              alert ->
                  new TreeMap<>(alert.getEvidence())
                      .forEach((name, value) -> line("    %s: %s", name, value)));
      out.printf("%nHow far each replica's logprobs are from its peers'%n");
      comparisons.values().stream()
          .flatMap(comparison -> comparison.getReplicas().stream())
          .forEach(
              r ->
                  line(
                      "  %-12s %.3f, %s",
                      r.getReplica(), r.getDistance(), Records.word(r.getStanding())));
      out.println();
      rankings
          .values()
          .forEach(
              ranking ->
                  StudyTable.lines(new StudyResult(ranking, List.copyOf(trials.values())))
                      .forEach(out::println));
      out.println();
    }
  }

  @Override
  public void close() {
    follower.close();
  }

  private void episode(Episode episode) {
    String fleet = episode.getFleet().getResource();
    if (isNews(episode)
        && first(fleet).filter(episode::equals).isPresent()
        && FLEETS.contains(fleet)) {
      say("episode", fleet, lags(episode), fleet + ": " + lags(episode));
    }
  }

  private void violation(ViolationBatch batch) {
    Violation first = batch.getViolations().get(0);
    say(
        "violation",
        String.valueOf(batch.getReplica()),
        "first",
        String.format(
            Locale.ROOT,
            "%s gave \"%s\" (logprob %.2f) to a greedy request, over \"%s\" (%.2f)",
            batch.getReplica(),
            first.getToken(),
            first.getLogprob(),
            first.getBestToken(),
            first.getBestLogprob()));
  }

  private void alert(Alert alert) {
    String state =
        Records.word(
            alert.getState() == AlertState.FIRING ? alert.getSeverity() : alert.getState());
    say("alert", alert.getId(), state, state + ": " + alert.getSummary());
  }

  /** Prints only when a subject's state has changed, since the topics hold upserts. */
  private void say(String kind, String subject, String state, String text) {
    if (!state.equals(said.put(kind + subject, state))) {
      line("%-10s %s", kind, text);
    }
  }

  /** An episode is news once it has both lags from exact evidence, or has run out of time. */
  private static boolean isNews(Episode episode) {
    return episode.getDecisionLagSeconds() == null
        ? episode.getOverLimit()
        : episode.getAvailabilityLagSeconds() != null && !episode.getPollOnly();
  }

  private static String lags(Episode e) {
    return e.getDecisionLagSeconds() == null
        ? String.format(Locale.ROOT, "no decision, past the limit of %.0f s", e.getLimitSeconds())
        : String.format(
            Locale.ROOT,
            "decided in %.0f s (capacity came at %.0f s)%s",
            e.getDecisionLagSeconds(),
            e.getAvailabilityLagSeconds(),
            e.getOverLimit() && e.getReasonText() != null
                ? ". That was late: " + e.getReasonText()
                : "");
  }

  private Optional<Episode> first(String fleet) {
    return episodes.values().stream()
        .filter(e -> e.getFleet().getResource().equals(fleet))
        .min(Comparator.comparing(Episode::getOnset));
  }

  private List<TokenTotal> tapped() {
    return replicas.values().stream()
        .filter(total -> !total.getDeployment().equals(DriftStory.DEPLOYMENT))
        .toList();
  }

  private Optional<Alert> leak() {
    return alerts.values().stream()
        .filter(alert -> alert.getKind() == AlertKind.GREEDY_VIOLATIONS)
        .findFirst();
  }

  private Instant lastTrialEnd() {
    return trials.values().stream()
        .map(Trial::getEnd)
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }

  private static long violations(TokenCounts counts) {
    return counts.getViolations().getOrDefault("greedy", 0L);
  }

  private static long verified(TokenCounts counts) {
    return counts.getClean() + violations(counts);
  }

  private <T extends SpecificRecord> Consumer<CommittedRecord<T>> keep(
      Map<String, T> table, Consumer<T> then) {
    return entry -> {
      synchronized (this) {
        T value = table.compute(entry.key(), (key, before) -> entry.value());
        if (value != null) {
          then.accept(value);
        }
      }
    };
  }

  @FormatMethod
  private void line(String format, @Nullable Object... values) {
    out.println(Terminal.text(String.format(Locale.ROOT, format, values)));
  }
}
