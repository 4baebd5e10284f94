package io.fleetwatch.app.production;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.drift.RoundSheet;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.lag.Recomputation;
import io.fleetwatch.streams.tokens.Judge;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Holds one feed's committed output against what was planted, and against the rules run on the
 * acknowledged input. Each check is of this moment, so a caller repeats it until it holds.
 */
final class Reconciliation {
  /** Whether these fire depends on the clock. They must be delivered all the same. */
  private static final Set<AlertKind> UNPLANNED =
      Set.of(AlertKind.SOURCE_QUIET, AlertKind.AUDIT_COVERAGE_LOW);

  private record Verdicts(long clean, long sampled, long violations, long all) {
    static Verdicts of(TokenCounts counts) {
      return new Verdicts(
          counts.getClean(),
          counts.getSampled(),
          VerdictSums.sum(counts.getViolations()),
          VerdictSums.reported(counts));
    }

    Verdicts plus(Verdicts other) {
      return new Verdicts(
          clean + other.clean,
          sampled + other.sampled,
          violations + other.violations,
          all + other.all);
    }
  }

  private final Feed feed;
  private final Committed output;
  private final Inbox receiver;
  private final Map<String, Verdicts> totals = new HashMap<>();
  private final Map<String, Verdicts> windows = new HashMap<>();
  private final Recomputation recomputed;
  private final List<String> bad = new ArrayList<>();

  Reconciliation(Feed feed, Committed output, Inbox receiver) throws Exception {
    this.feed = feed;
    this.output = output;
    this.receiver = receiver;
    Map<String, TokenBatch> exchanges = new LinkedHashMap<>();
    List<SpecificRecord> reports = new ArrayList<>();
    for (Feed.Sent sent : feed.sent) {
      RecordMetadata at = sent.acknowledged().get();
      if (sent.reason() != null) {
        bad.add(Keys.join(at.topic(), at.partition(), at.offset(), sent.reason()));
      } else if (sent.event() instanceof TokenBatch batch) {
        exchanges.put(batch.getExchangeId(), batch);
      } else if (!(sent.event() instanceof RoundSheet)) {
        reports.add(sent.event());
      }
    }
    for (TokenBatch batch : exchanges.values()) {
      Verdicts judged = Verdicts.of(Judge.judge(batch).counts());
      totals.merge(batch.getReplica(), judged, Verdicts::plus);
      windows.merge(
          Keys.join(batch.getReplica(), batch.getTime().truncatedTo(ChronoUnit.MINUTES)),
          judged,
          Verdicts::plus);
    }
    totals.forEach(
        (replica, verdicts) ->
            assertThat(verdicts.clean() + verdicts.sampled())
                .isEqualTo(feed.lawfulByReplica.get(replica)));
    recomputed = Recomputation.of(reports);
  }

  int badRecords() {
    return bad.size();
  }

  long incidents() {
    return own(Topics.ALERTS).stream()
        .map(alert -> alert.getId() + alert.getStartedAt())
        .distinct()
        .count();
  }

  /** The checks that hold whichever version did the work. */
  List<Runnable> checks() {
    return List.of(
        this::tokens,
        this::violations,
        this::fleets,
        this::deadLetters,
        this::comparisons,
        this::alerts,
        this::delivery);
  }

  /** Every field, which only this version's own output can match. */
  void equalsTheRules() {
    assertThat(latest(Topics.EPISODES)).containsExactlyInAnyOrderElementsOf(recomputed.episodes());
    assertThat(latest(Topics.TRIALS))
        .containsExactlyInAnyOrderElementsOf(recomputed.studies().get(0).trials());
    assertThat(latest(Topics.RANKINGS)).containsExactly(recomputed.studies().get(0).ranking());
  }

  private void tokens() {
    assertThat(
            latest(Topics.TOKEN_TOTALS).stream()
                .collect(toMap(TokenTotal::getReplica, t -> Verdicts.of(t.getCounts()))))
        .isEqualTo(totals);
    assertThat(
            latest(Topics.TOKEN_WINDOWS).stream()
                .collect(
                    toMap(
                        w -> Keys.join(w.getReplica(), w.getStart()),
                        w -> Verdicts.of(w.getCounts()))))
        .isEqualTo(windows);
  }

  private void violations() {
    List<String> committed =
        own(Topics.VIOLATIONS).stream()
            .flatMap(
                batch ->
                    batch.getViolations().stream()
                        .map(
                            v -> batch.getExchangeId() + "@" + v.getPosition() + ":" + v.getKind()))
            .toList();
    assertThat(sorted(committed)).isEqualTo(sorted(feed.violations));
  }

  private void fleets() {
    assertThat(latest(Topics.EPISODES))
        .allMatch(Episode::getSettled)
        .map(episode -> Map.entry(episode.getRunId(), episode.getDecisionLagSeconds()))
        .containsExactlyInAnyOrderElementsOf(feed.lagByRun.entrySet());
    assertThat(latest(Topics.TRIALS))
        .allMatch(Trial::getSettled)
        .map(trial -> Map.entry(trial.getRunId(), trial.getDecisionLagSeconds()))
        .containsExactlyInAnyOrderElementsOf(feed.lagByRun.entrySet());
    assertThat(latest(Topics.RANKINGS))
        .map(ranking -> ranking.getConfigs().get(0).getCost())
        .containsExactly(recomputed.studies().get(0).ranking().getConfigs().get(0).getCost());
    assertThat(
            latest(Topics.FLEET_STATUS).stream()
                .mapToLong(s -> s.getOutcomes().getOrDefault("decided", 0L))
                .sum())
        .isEqualTo(feed.runs());
    assertThat(
            latest(Topics.LAG_WINDOWS).stream()
                .filter(w -> w.getWindowSeconds() == 300)
                .mapToInt(w -> w.getEpisodes())
                .sum())
        .isEqualTo(feed.runs());
  }

  private void deadLetters() {
    List<DeadLetter> letters = output.all(Topics.DEAD_LETTERS);
    assertThat(letters)
        .filteredOn(letter -> letter.getKey().contains(feed.name))
        .map(d -> Keys.join(d.getTopic(), d.getPartition(), d.getOffset(), d.getReason()))
        .containsExactlyInAnyOrderElementsOf(bad);
    Map<String, Long> byReason =
        letters.stream().collect(groupingBy(DeadLetter::getReason, counting()));
    assertThat(byReason).containsOnlyKeys("undecodable", "oversized", "invalid", "future", "late");
    assertThat(
            output.latest(Topics.DEAD_LETTER_TOTALS).stream()
                .flatMap(t -> t.getReasons().entrySet().stream())
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum)))
        .isEqualTo(byReason);
  }

  private void comparisons() {
    assertThat(own(Topics.DRIFT))
        .map(round -> round.getReplicas().get(0).getStanding())
        .map(Records::word)
        .containsExactly("agrees", "differs", "differs", "agrees");
  }

  /** Each planted incident starts once, and ends once if it is to end. */
  private void alerts() {
    assertThat(own(Topics.ALERTS))
        .filteredOn(alert -> !UNPLANNED.contains(alert.getKind()))
        .satisfies(
            alerts ->
                assertThat(alerts.stream().map(Reconciliation::change).distinct())
                    .map(change -> change.replaceAll("\\|.* ", " "))
                    .containsExactlyInAnyOrder(
                        "greedy_violations firing",
                        "sampling_violations firing",
                        "no_capacity firing",
                        "no_capacity resolved",
                        "capacity_not_arriving firing",
                        "replica_drift firing",
                        "replica_drift resolved"))
        .filteredOn(alert -> alert.getResolvedAt() != null)
        .hasSize(2);
  }

  /** Of the whole installation: the receiver hears all that was committed, and nothing else. */
  private void delivery() {
    Set<String> heard =
        receiver.requests().stream()
            .map(Inbox.Request::json)
            .map(
                json ->
                    String.join(
                        " ",
                        json.get("id").asText(),
                        json.get("started_at").asText(),
                        json.get("state").asText()))
            .collect(Collectors.toSet());
    assertThat(heard)
        .hasSameElementsAs(
            output.all(Topics.ALERTS).stream()
                .map(Reconciliation::change)
                .collect(Collectors.toSet()));
  }

  private static String change(Alert alert) {
    return alert.getId() + " " + alert.getStartedAt() + " " + Records.word(alert.getState());
  }

  private <T extends SpecificRecord> List<T> own(Topic<T> topic) {
    return output.all(topic, key -> key.contains(feed.name));
  }

  private <T extends SpecificRecord> List<T> latest(Topic<T> topic) {
    return output.latest(topic, key -> key.contains(feed.name));
  }

  private static List<String> sorted(Collection<String> items) {
    return items.stream().sorted().toList();
  }
}
