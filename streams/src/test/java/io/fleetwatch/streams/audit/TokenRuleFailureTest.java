package io.fleetwatch.streams.audit;

import static io.fleetwatch.schemas.alerts.AlertKind.GREEDY_VIOLATIONS;
import static io.fleetwatch.schemas.alerts.AlertKind.RULE_FAILED;
import static io.fleetwatch.streams.audit.Audit.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.state.Feed;
import io.fleetwatch.schemas.state.ModelWatch;
import io.fleetwatch.schemas.state.ReplicaDelta;
import io.fleetwatch.schemas.state.ReplicaLedger;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.streams.plumbing.Outlet;
import io.fleetwatch.streams.plumbing.RuleFailure;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenRuleFailureTest {
  @TempDir Path folder;

  @Test
  void aRecordThatBreaksTheJudgeIsSetAsideAndCanBeSentAgain() {
    AtomicBoolean broken = new AtomicBoolean(true);
    Function<TokenBatch, Judgement> judge =
        batch -> {
          if (batch.getExchangeId().equals("e1") && broken.get()) {
            throw new IllegalStateException("planted");
          }
          return Judge.judge(batch);
        };
    try (Audit audit = new Audit(folder, AuditSettings.DEFAULTS, () -> judge)) {
      TokenBatch first = audit.greedy("a", 5, 0);
      TokenBatch poison = with(audit.greedy("a", 100, 1), b -> b.setOrigin(Origin.HTTP));

      audit.send(first, poison, audit.greedy("a", 7, 0));
      audit.settle();

      assertThat(clean(audit)).containsExactly(12L);
      assertThat(audit.all(Topics.VIOLATIONS)).isEmpty();
      assertThat(audit.all(Topics.DEAD_LETTERS))
          .extracting(DeadLetter::getReason)
          .containsExactly("rule_failed");
      assertThat(audit.alert(RULE_FAILED).getEvidence().get("failure")).contains("planted");

      broken.set(false);
      audit.send(poison);
      audit.pass(Duration.ofMinutes(11));

      assertThat(clean(audit)).containsExactly(112L);
      assertThat(audit.alert(RULE_FAILED).getState()).isEqualTo(AlertState.RESOLVED);
    }
  }

  @Test
  void aFaultInOneDeploymentsAlertsLosesNoCountAndSparesTheOthers() {
    try (Audit audit = new Audit(folder, AuditSettings.DEFAULTS)) {
      audit.send(audit.greedy("a", 5, 1));
      audit.settle();
      KeyValueStore<String, ModelWatch> models =
          audit.driver.getKeyValueStore(TokenTopology.MODELS);
      ModelWatch watch = models.get(Keys.join("chat", "llama"));
      // The number of tokens that resolves a leak is divided by this.
      watch.getGreedy().getIncident().getEvidence().setRecords(0);
      models.put(Keys.join("chat", "llama"), watch);

      audit.pass(Duration.ofMinutes(2));
      audit.send(audit.greedy("a", 7, 0), with(audit.greedy("a", 3, 1), b -> b.setDeployment("x")));
      audit.settle();

      assertThat(clean(audit)).containsExactly(12L, 3L);
      assertThat(models.get(Keys.join("chat", "llama"))).isEqualTo(watch);
      assertThat(audit.alerts(RULE_FAILED))
          .extracting(Alert::getLabels)
          .containsExactly(Map.of("deployment", "chat"));
      assertThat(audit.alert(GREEDY_VIOLATIONS).getLabels()).containsEntry("deployment", "x");
    }
  }

  @Test
  void countsThatFailHalfWayAreNeitherStoredNorPublished() {
    try (Audit audit = new Audit(folder, AuditSettings.DEFAULTS)) {
      audit.send(audit.greedy("a", 5, 0));
      audit.settle();
      KeyValueStore<String, ReplicaLedger> replicas =
          audit.driver.getKeyValueStore(TokenTopology.REPLICAS);
      ReplicaLedger before = replicas.get(Keys.join("chat", "llama", "a"));
      AuditStores stores = new AuditStores(audit.driver::getKeyValueStore);
      List<Outlet.Item> published = new ArrayList<>();
      ReplicaDelta delta =
          new WindowAccumulator(new WindowAccumulator.Key("chat", "llama", "a", 0, Feed.STANDING))
              .delta();
      delta.getCounts().setClean(7);

      Optional<RuleFailure> failure =
          stores.step(
              new Outlet((key, item) -> published.add(item)),
              out -> {
                new ReplicaCounts(AuditSettings.DEFAULTS, stores, out)
                    .add(stores.deployments.get("chat"), delta, 0);
                throw new IllegalStateException("planted");
              });
      stores.step(new Outlet((key, item) -> published.add(item)), out -> {});

      assertThat(failure).isPresent();
      assertThat(published).isEmpty();
      assertThat(replicas.get(Keys.join("chat", "llama", "a"))).isEqualTo(before);
    }
  }

  private static List<Long> clean(Audit audit) {
    return audit.latest(Topics.TOKEN_TOTALS).stream().map(t -> t.getCounts().getClean()).toList();
  }
}
