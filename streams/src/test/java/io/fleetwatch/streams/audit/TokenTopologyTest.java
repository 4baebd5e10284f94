package io.fleetwatch.streams.audit;

import static io.fleetwatch.streams.audit.Audit.START;
import static io.fleetwatch.streams.audit.Audit.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.state.ReplicaDeltas;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.VerdictSums;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenTopologyTest {
  private static final AuditSettings SMALL =
      new AuditSettings(
          Duration.ofSeconds(10),
          Duration.ofSeconds(20),
          Duration.ofSeconds(90),
          Duration.ofSeconds(30),
          2,
          2,
          3,
          1,
          TokenAlertSettings.DEFAULTS);

  @TempDir Path folder;
  private Audit audit;

  @AfterEach
  void close() {
    audit.close();
  }

  @Test
  void writesViolationsWindowsAndTotals() {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
    audit.send(
        audit.greedy("a", 7, 1),
        audit.sampled("a", 5, 0),
        with(audit.greedy("a", 6, 0), b -> b.getSampling().setExcuse("penalty")),
        with(audit.greedy("a", 0, 0), b -> b.setUnreported(2)));
    audit.pass(Duration.ofMinutes(1));
    audit.send(audit.greedy("a", 4, 0));
    audit.settle();

    Violation violation = new Violation(ViolationKind.GREEDY, 7, null, -2.25f, null, -0.25f, 2f);
    assertThat(audit.all(Topics.VIOLATIONS))
        .containsExactly(
            new ViolationBatch(
                "chat", "a", "llama", "b9222", null, "e0", 0, START, List.of(violation)));
    TokenCounts first =
        new TokenCounts(7L, Map.of("greedy", 1L), Map.of("penalty", 6L), 5L, 2L, 5L, 0L);
    TokenCounts second = new TokenCounts(4L, Map.of(), Map.of(), 0L, 0L);
    assertThat(audit.latest(Topics.TOKEN_WINDOWS))
        .containsExactly(
            new TokenWindow("chat", "llama", "a", START, 60, first, 0.5, 0.125, 13.0 / 21),
            new TokenWindow(
                "chat", "llama", "a", START.plusSeconds(60), 60, second, 1.0, 0.0, 1.0));
    first.setClean(11);
    assertThat(audit.latest(Topics.TOKEN_TOTALS))
        .containsExactly(
            new TokenTotal(
                "chat", "llama", "a", first, START.plusSeconds(60), null, START.plusSeconds(60)));
  }

  @Test
  void countsThatAreNotYetPassedOnAreStoredWithEachCommit() {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
    KeyValueStore<Integer, ReplicaDeltas> pending =
        audit.driver.getKeyValueStore(TokenTopology.PENDING);

    audit.send(audit.greedy("a", 7, 0), audit.greedy("a", 5, 0));
    assertThat(audit.all(Topics.TOKEN_TOTALS)).isEmpty();
    assertThat(pending.get(0).getDeltas().get(0).getCounts().getClean()).isEqualTo(12);

    audit.settle();
    assertThat(pending.get(0)).isNull();
    assertThat(clean()).containsExactly(12L);
  }

  @Test
  void anExchangePostedTwiceCountsOnceForADay() {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
    TokenBatch head = with(audit.greedy("a", 255, 1), b -> b.setLast(false));
    TokenBatch tail = with(audit.greedy("a", 10, 0), b -> b.setFirstPosition(256));
    for (TokenBatch part : List.of(head, tail)) {
      part.setOrigin(Origin.HTTP);
      part.setExchangeId("same");
    }
    audit.send(head, tail, head, tail);
    audit.pass(Duration.ofHours(23));
    audit.send(head, tail);
    audit.settle();

    assertThat(audit.all(Topics.VIOLATIONS)).hasSize(1);
    assertThat(clean()).containsExactly(265L);
  }

  @Test
  void badRecordsBecomeDeadLettersAndTheStreamGoesOn() {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
    audit.sendBytes(new byte[] {1, 2, 3});
    audit.send(
        with(audit.greedy("a", 3, 1), b -> b.setLogprobs(ByteBuffer.allocate(5))),
        audit.greedy("r".repeat(600), 3, 1),
        with(audit.greedy("a", 3, 1), b -> b.setDeployment("")),
        with(audit.greedy("a", 3, 1), b -> b.setUnreported(-1)),
        with(audit.greedy("a", 3, 1), b -> b.setTime(START.plus(Duration.ofDays(400)))),
        audit.greedy("a", 3, 0));
    audit.settle();

    assertThat(audit.all(Topics.DEAD_LETTERS))
        .extracting(DeadLetter::getReason, letter -> letter.getDetail().split(" ", -1)[0])
        .containsExactly(
            tuple("undecodable", "Not"),
            tuple("invalid", "logprobs"),
            tuple("invalid", "replica"),
            tuple("invalid", "deployment"),
            tuple("invalid", "unreported"),
            tuple("future", "time"));
    assertThat(audit.all(Topics.VIOLATIONS)).isEmpty();
    assertThat(clean()).containsExactly(3L);
  }

  @Test
  void whatIsOverACapIsCountedInAnOverflowBucket() {
    audit = new Audit(folder, SMALL);
    for (String name :
        List.of(
            "chat/m1/a",
            "chat/m2/a",
            "chat/m3/a",
            "chat/m4/a",
            "chat/m1/b",
            "chat/m1/c",
            "code/m1/a",
            "third/m1/a",
            "fourth/m1/a")) {
      String[] parts = name.split("/", -1);
      TokenBatch batch = audit.greedy(parts[2], 1, 0);
      batch.setDeployment(parts[0]);
      batch.setModel(parts[1]);
      audit.send(batch);
      audit.settle();
    }

    assertThat(audit.latest(Topics.TOKEN_TOTALS))
        .extracting(Topics.TOKEN_TOTALS::keyOf, total -> total.getCounts().getClean())
        .containsExactly(
            tuple("(other)|m1|a", 2L),
            tuple("chat|(other)|a", 2L),
            tuple("chat|m1|(other)", 2L),
            tuple("chat|m1|a", 1L),
            tuple("chat|m2|a", 1L),
            tuple("code|m1|a", 1L));
  }

  @Test
  void clientsCannotInventReasonsWithoutEnd() {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
    for (int i = 0; i < 60; i++) {
      String reason = "unknown_field:f" + i;
      audit.send(with(audit.greedy("a", 1, 0), b -> b.getSampling().setExcuse(reason)));
    }
    audit.settle();

    Map<String, Long> reasons =
        audit.latest(Topics.TOKEN_TOTALS).get(0).getCounts().getUnverifiable();
    assertThat(reasons).hasSizeLessThan(30);
    assertThat(VerdictSums.sum(reasons)).isEqualTo(60);
  }

  @Test
  void idleStateExpiresAndItsAlertsAreClosedAsUnverified() {
    audit = new Audit(folder, SMALL);
    audit.send(audit.greedy("a", 3, 1), audit.greedy("b", 3, 0));
    audit.pass(Duration.ofSeconds(92));

    assertThat(audit.latest(Topics.TOKEN_TOTALS)).isEmpty();
    assertThat(audit.latest(Topics.TOKEN_WINDOWS)).hasSize(2);
    assertThat(audit.alert(AlertKind.GREEDY_VIOLATIONS).getState()).isEqualTo(AlertState.RESOLVED);
    assertThat(audit.alert(AlertKind.GREEDY_VIOLATIONS).getDescription()).contains("unverified");
    for (String store : List.of("pending-deltas", "deployments", "models", "replicas", "windows")) {
      try (var entries = audit.driver.getKeyValueStore(store).all()) {
        assertThat(entries.hasNext()).as(store).isFalse();
      }
    }
  }

  @Test
  void lateTokensJoinTheirWindowButNeverReplaceAnExpiredOne() {
    audit = new Audit(folder, SMALL);
    audit.send(audit.greedy("a", 100, 0));
    audit.pass(Duration.ofSeconds(15));
    audit.send(with(audit.greedy("a", 10, 0), b -> b.setTime(START)));
    audit.pass(Duration.ofSeconds(40));
    audit.send(with(audit.greedy("a", 1, 0), b -> b.setTime(START)));
    audit.settle();

    assertThat(audit.latest(Topics.TOKEN_WINDOWS))
        .extracting(window -> window.getCounts().getClean())
        .containsExactly(110L);
    assertThat(clean()).containsExactly(111L);
  }

  @Test
  void importsAndOldHistoryAreCountedAndPageNobody() {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
    for (int i = 0; i < 3; i++) {
      audit.send(with(audit.greedy("a", 2, 1), b -> b.setOrigin(Origin.IMPORT)));
      audit.send(with(audit.greedy("a", 5, 1), b -> b.setTime(START.minus(Duration.ofDays(90)))));
    }
    audit.pass(Duration.ofHours(1));
    audit.pass(Duration.ofHours(1));

    assertThat(audit.all(Topics.ALERTS)).isEmpty();
    assertThat(audit.all(Topics.VIOLATIONS)).hasSize(6);
    assertThat(audit.latest(Topics.TOKEN_WINDOWS)).hasSize(2);
    assertThat(clean()).containsExactly(21L);
    assertThat(audit.latest(Topics.TOKEN_TOTALS).get(0).getImported().getClean()).isEqualTo(6);
  }

  private List<Long> clean() {
    return audit.latest(Topics.TOKEN_TOTALS).stream().map(t -> t.getCounts().getClean()).toList();
  }
}
