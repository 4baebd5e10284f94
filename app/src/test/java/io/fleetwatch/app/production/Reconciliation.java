package io.fleetwatch.app.production;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.lag.Recomputation;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Holds committed output against what was planted, and against the rules run on the acknowledged
 * input.
 */
final class Reconciliation {
  private record Verdicts(long clean, long violations) {
    static Verdicts of(TokenCounts counts) {
      return new Verdicts(counts.getClean(), counts.getViolations().getOrDefault("greedy", 0L));
    }

    Verdicts plus(Verdicts other) {
      return new Verdicts(clean + other.clean, violations + other.violations);
    }
  }

  private final Feed feed;
  private final Committed output;
  private final Map<String, TokenBatch> exchanges = new LinkedHashMap<>();
  private final List<SpecificRecord> reports = new ArrayList<>();
  private final List<String> bad = new ArrayList<>();

  Reconciliation(Feed feed, Committed output) throws Exception {
    this.feed = feed;
    this.output = output;
    for (Feed.Sent sent : feed.sent) {
      RecordMetadata at = sent.acknowledged().get();
      if (sent.reason() != null) {
        bad.add(Keys.join(at.topic(), at.partition(), at.offset(), sent.reason()));
      } else if (sent.event() instanceof TokenBatch batch) {
        exchanges.put(batch.getExchangeId(), batch);
      } else {
        reports.add(sent.event());
      }
    }
  }

  int badRecords() {
    return bad.size();
  }

  void check() {
    tokens();
    fleets();
    deadLetters();
  }

  private void tokens() {
    List<String> violations = new ArrayList<>();
    Map<String, Verdicts> totals = new HashMap<>();
    Map<String, Verdicts> windows = new HashMap<>();
    for (TokenBatch batch : exchanges.values()) {
      Judgement judged = Judge.judge(batch);
      judged
          .violations()
          .forEach(
              violation -> violations.add(batch.getExchangeId() + "@" + violation.getPosition()));
      totals.merge(batch.getReplica(), Verdicts.of(judged.counts()), Verdicts::plus);
      windows.merge(
          Keys.join(batch.getReplica(), batch.getTime().truncatedTo(ChronoUnit.MINUTES)),
          Verdicts.of(judged.counts()),
          Verdicts::plus);
    }
    assertThat(sorted(violations)).isEqualTo(sorted(feed.violations));
    totals.forEach(
        (replica, verdicts) ->
            assertThat(verdicts.clean()).isEqualTo(feed.cleanByReplica.get(replica)));

    eventually(
        () ->
            assertThat(
                    output.latest(Topics.TOKEN_TOTALS).stream()
                        .collect(toMap(TokenTotal::getReplica, t -> Verdicts.of(t.getCounts()))))
                .isEqualTo(totals));
    eventually(
        () ->
            assertThat(
                    output.latest(Topics.TOKEN_WINDOWS).stream()
                        .collect(
                            toMap(
                                w -> Keys.join(w.getReplica(), w.getStart()),
                                w -> Verdicts.of(w.getCounts()))))
                .isEqualTo(windows));
    List<String> committed =
        output.all(Topics.VIOLATIONS).stream()
            .flatMap(
                batch ->
                    batch.getViolations().stream()
                        .map(v -> batch.getExchangeId() + "@" + v.getPosition()))
            .toList();
    assertThat(sorted(committed)).isEqualTo(sorted(violations));
  }

  private void fleets() {
    Recomputation batch = Recomputation.of(reports);
    assertThat(
            batch.episodes().stream()
                .collect(toMap(Episode::getRunId, Episode::getDecisionLagSeconds)))
        .isEqualTo(feed.lagByRun);

    eventually(
        () ->
            assertThat(output.latest(Topics.EPISODES))
                .containsExactlyInAnyOrderElementsOf(batch.episodes()));
    eventually(
        () ->
            assertThat(output.latest(Topics.TRIALS))
                .containsExactlyInAnyOrderElementsOf(batch.studies().get(0).trials()));
    eventually(
        () ->
            assertThat(output.latest(Topics.RANKINGS))
                .containsExactly(batch.studies().get(0).ranking()));
    eventually(
        () ->
            assertThat(
                    output.latest(Topics.FLEET_STATUS).stream()
                        .mapToLong(s -> s.getOutcomes().getOrDefault("decided", 0L))
                        .sum())
                .isEqualTo(feed.runs()));
    assertThat(
            output.latest(Topics.LAG_WINDOWS).stream()
                .filter(w -> w.getWindowSeconds() == 300)
                .mapToInt(w -> w.getEpisodes())
                .sum())
        .isEqualTo(feed.runs());
  }

  private void deadLetters() {
    eventually(
        () ->
            assertThat(output.all(Topics.DEAD_LETTERS))
                .map(d -> Keys.join(d.getTopic(), d.getPartition(), d.getOffset(), d.getReason()))
                .containsExactlyInAnyOrderElementsOf(bad));
    Map<String, Long> byReason =
        output.all(Topics.DEAD_LETTERS).stream()
            .collect(groupingBy(DeadLetter::getReason, counting()));
    assertThat(byReason).containsOnlyKeys("undecodable", "oversized", "invalid", "future", "late");
    eventually(
        () ->
            assertThat(
                    output.latest(Topics.DEAD_LETTER_TOTALS).stream()
                        .flatMap(t -> t.getReasons().entrySet().stream())
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum)))
                .isEqualTo(byReason));
  }

  private static List<String> sorted(Collection<String> items) {
    return items.stream().sorted().toList();
  }
}
