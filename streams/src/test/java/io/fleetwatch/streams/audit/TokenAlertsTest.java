package io.fleetwatch.streams.audit;

import static io.fleetwatch.schemas.alerts.AlertKind.AUDIT_COVERAGE_LOW;
import static io.fleetwatch.schemas.alerts.AlertKind.DEGENERATE_OUTPUT;
import static io.fleetwatch.schemas.alerts.AlertKind.GREEDY_VIOLATIONS;
import static io.fleetwatch.schemas.alerts.AlertKind.REPLICA_OUTLIER;
import static io.fleetwatch.schemas.alerts.AlertKind.SAMPLING_VIOLATIONS;
import static io.fleetwatch.schemas.alerts.AlertKind.SOURCE_QUIET;
import static io.fleetwatch.schemas.alerts.AlertState.FIRING;
import static io.fleetwatch.schemas.alerts.AlertState.RESOLVED;
import static io.fleetwatch.schemas.alerts.Severity.CRITICAL;
import static io.fleetwatch.schemas.alerts.Severity.WARNING;
import static io.fleetwatch.streams.audit.Audit.with;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.tokens.Ending;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.SamplerOrder;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenAlertsTest {
  private Audit audit;

  @BeforeEach
  void start(@TempDir Path folder) {
    audit = new Audit(folder, AuditSettings.DEFAULTS);
  }

  @AfterEach
  void close() {
    audit.close();
  }

  @Test
  void aFirstViolationWarnsAtOnceAndThreeExchangesAreOneCriticalAlert() {
    audit.send(audit.greedy("a", 9, 1));
    assertThat(leak().getSeverity()).isEqualTo(WARNING);

    audit.send(audit.greedy("b", 8, 2), audit.greedy("healthy", 50, 0), audit.greedy("c", 9, 1));

    assertThat(audit.alerts(GREEDY_VIOLATIONS))
        .extracting(Alert::getId)
        .containsOnly("greedy_violations|deployment=chat|model=llama");
    assertThat(leak().getSeverity()).isEqualTo(CRITICAL);
    assertThat(leak().getSummary()).endsWith("on replicas a, b, c");
    assertThat(leak().getEvidence())
        .containsEntry("replicas", "b (2), a (1), c (1)")
        .containsEntry("fingerprint", "b9222")
        .containsEntry("violation_rate", "13.3%");
  }

  @Test
  void aSecondModelOnTheSameReplicaWarnsAtOnceToo() {
    audit.send(audit.greedy("a", 9, 1), with(audit.greedy("a", 9, 1), b -> b.setModel("qwen")));

    assertThat(audit.alerts(GREEDY_VIOLATIONS))
        .extracting(Alert::getId)
        .containsExactly(
            "greedy_violations|deployment=chat|model=llama",
            "greedy_violations|deployment=chat|model=qwen");
  }

  @Test
  void oneExchangeStaysAWarningHoweverManyRecordsItHas() {
    repeat(5, () -> with(audit.greedy("a", 9, 5), b -> b.setExchangeId("same")));
    assertThat(leak().getSeverity()).isEqualTo(WARNING);
  }

  @Test
  void exchangesFarApartStayAWarning() {
    for (int i = 0; i < 4; i++) {
      audit.send(audit.greedy("a", 9, 1));
      audit.pass(ofMinutes(6));
    }
    assertThat(leak().getSeverity()).isEqualTo(WARNING);
  }

  @Test
  void undeclaredDefaultsKeepItAWarningAndDeclaringThePenaltyEndsIt() {
    repeat(5, () -> with(audit.greedy("a", 9, 1), b -> b.setDefaultsDeclared(false)));
    assertThat(leak().getSeverity()).isEqualTo(WARNING);

    audit.pass(ofMinutes(2));
    repeat(40, () -> with(audit.greedy("a", 250, 0), TokenAlertsTest::penalise));

    assertThat(leak().getState()).isEqualTo(RESOLVED);
  }

  @Test
  void onlyCleanTokensUnderLoadOnTheLeakingReplicaResolveIt() {
    audit.send(audit.greedy("a", 9, 1));
    audit.pass(Duration.ofDays(2));
    assertThat(leak().getState()).as("after silence").isEqualTo(FIRING);

    for (int i = 0; i < 50; i++) {
      audit.send(audit.greedy("a", 250, 0));
      audit.settle();
    }
    assertThat(leak().getState()).as("after lone requests").isEqualTo(FIRING);

    repeat(50, () -> audit.greedy("healthy", 250, 0));
    assertThat(leak().getState()).as("after load elsewhere").isEqualTo(FIRING);

    repeat(50, () -> audit.greedy("a", 250, 0));
    assertThat(leak().getState()).isEqualTo(RESOLVED);
    assertThat(leak().getStartedAt()).isEqualTo(Audit.START);
  }

  @Test
  void replacingTheReplicaResolvesItOnceTheOthersAreClean() {
    audit.send(audit.greedy("a", 9, 1));
    audit.pass(ofMinutes(11));

    repeat(50, () -> audit.greedy("b", 250, 0));

    assertThat(leak().getState()).isEqualTo(RESOLVED);
  }

  @Test
  void aRareLeakTakesMoreTokensToRuleOut() {
    audit.send(audit.greedy("a", 9, 1));
    repeat(36, () -> audit.greedy("a", 250, 0));
    repeat(1, () -> audit.greedy("a", 9, 1));
    audit.pass(ofMinutes(2));

    repeat(60, () -> audit.greedy("a", 250, 0));

    assertThat(leak().getState()).isEqualTo(FIRING);
    assertThat(leak().getEvidence().get("resolves_after")).startsWith("45,100 ");
  }

  @Test
  void samplingViolationsAreTheirOwnAlertWhichGreedyTokensCannotResolve() {
    repeat(3, () -> audit.sampled("a", 9, 1));
    audit.pass(ofMinutes(2));
    repeat(50, () -> audit.greedy("a", 250, 0));
    assertThat(audit.alerts(GREEDY_VIOLATIONS)).isEmpty();
    assertThat(audit.alert(SAMPLING_VIOLATIONS).getSeverity()).isEqualTo(CRITICAL);
    assertThat(audit.alert(SAMPLING_VIOLATIONS).getState()).isEqualTo(FIRING);
    assertThat(audit.alert(SAMPLING_VIOLATIONS).getEvidence()).containsEntry("kinds", "top_k (3)");

    repeat(50, () -> audit.sampled("a", 250, 0));

    assertThat(audit.alert(SAMPLING_VIOLATIONS).getState()).isEqualTo(RESOLVED);
  }

  @Test
  void tokensThatTheBrokenRuleDidNotApplyToNeitherDiluteNorResolveASamplingAlert() {
    Supplier<TokenBatch> withoutTopK =
        () ->
            with(
                audit.sampled("a", 250, 0),
                b -> {
                  b.getSampling().setTopK(null);
                  b.getSampling().setMinP(0.1);
                });
    repeat(2, () -> audit.sampled("a", 9, 1));
    repeat(5, withoutTopK);
    audit.pass(ofMinutes(2));

    repeat(50, withoutTopK);

    assertThat(audit.alert(SAMPLING_VIOLATIONS).getState()).isEqualTo(FIRING);
    assertThat(audit.alert(SAMPLING_VIOLATIONS).getEvidence())
        .containsEntry("violation_rate", "10%")
        .containsEntry(
            "resolves_after", "10,000 clean tokens under concurrent load, checked for top_k");
  }

  @Test
  void aReplicaThatRunsHotPagesThoughNoTokenIsAViolation() {
    Leaks leaks = new Leaks(1, true);
    repeat(
        120,
        () ->
            with(
                leaks.fill(audit.sampled("a", 0, 0), 60, leaks.temperature(1)),
                b -> {
                  b.getSampling().setTopK(null);
                  b.getSampling().setTemperature(0.7);
                  b.getSampling().setOrder(SamplerOrder.TEMPERATURE_FIRST);
                  b.getSampling().setFreshDraws(true);
                }));

    assertThat(audit.all(Topics.VIOLATIONS)).isEmpty();
    assertThat(audit.alert(SAMPLING_VIOLATIONS).getSeverity()).isEqualTo(CRITICAL);
    assertThat(audit.alert(SAMPLING_VIOLATIONS).getEvidence().get("kinds"))
        .startsWith("hot_replica");
  }

  @Test
  void degenerateOutputAcrossRecordsPagesAtOnceWithoutDeclaredDefaults() {
    for (int position = 0; position < 4; position++) {
      assertThat(audit.alerts(DEGENERATE_OUTPUT)).isEmpty();
      TokenBatch batch = audit.greedy("a", 0, 0);
      TokenColumns.Packer token = new TokenColumns.Packer();
      token.add(Float.NaN);
      token.packInto(batch);
      batch.setNanLists(List.of(0));
      batch.setExchangeId("nan");
      batch.setFirstPosition(position);
      batch.setLast(false);
      batch.setDefaultsDeclared(false);
      audit.send(batch);
    }
    assertThat(audit.alert(DEGENERATE_OUTPUT).getSeverity()).isEqualTo(CRITICAL);
    assertThat(audit.alerts(GREEDY_VIOLATIONS)).isEmpty();

    audit.pass(ofMinutes(2));
    repeat(50, () -> audit.greedy("a", 250, 0));

    assertThat(audit.alert(DEGENERATE_OUTPUT).getState()).isEqualTo(RESOLVED);
  }

  @Test
  void aReplicaThatLoopsUnlikeItsPeerWarnsUntilItIsGone() {
    repeat(30, () -> with(audit.greedy("a", 1, 0), b -> b.setEnding(Ending.LOOP)));
    assertThat(audit.alerts(REPLICA_OUTLIER)).as("with no peer").isEmpty();

    repeat(30, () -> with(audit.greedy("b", 1, 0), b -> b.setEnding(Ending.STOP)));
    assertThat(audit.alert(REPLICA_OUTLIER).getSeverity()).isEqualTo(WARNING);
    assertThat(audit.alert(REPLICA_OUTLIER).getEvidence()).containsEntry("replicas", "a");

    audit.pass(ofMinutes(11));
    assertThat(audit.alert(REPLICA_OUTLIER).getState()).isEqualTo(RESOLVED);
  }

  @Test
  void aStormUpdatesItsAlertLessAndLessOftenAndTheLastNewsStillArrives() {
    for (int second = 0; second < 180; second++) {
      repeat(1, () -> audit.greedy("a", 9, 1));
    }
    audit.pass(ofMinutes(1));

    assertThat(audit.alerts(GREEDY_VIOLATIONS)).hasSizeBetween(4, 9);
    assertThat(leak().getEvidence()).containsEntry("violations", "180");
  }

  @Test
  void namesTheRealTemperatureAndTheNeighboursSettings() {
    TokenBatch neighbour = with(audit.sampled("a", 0, 0), b -> b.setLast(false));
    neighbour.getSampling().setTopK(40);
    audit.send(neighbour, with(audit.sampled("b", 0, 0), b -> b.getSampling().setTemperature(2.0)));
    Leaks leaks = new Leaks(1, true);
    for (int i = 0; i < 10; i++) {
      repeat(2, () -> watched(leaks.fill(audit.greedy("a", 0, 0), 100, leaks.temperature(0.8))));
    }
    audit.pass(ofMinutes(1));

    Map<String, String> evidence = leak().getEvidence();
    assertThat(Double.parseDouble(evidence.get("estimated_temperature")))
        .isCloseTo(0.8, withinPercentage(20));
    assertThat(evidence)
        .containsEntry("neighbours", "temperature=0.8 top_k=40")
        .doesNotContainKey("hidden_default");
  }

  @Test
  void citesTheServersIdAndNamesNoNeighbourOfATapsSerialTraffic() {
    Instant start = Audit.START.minusMillis(900);
    TokenBatch before = tapped(audit.sampled("a", 0, 0), start.minusMillis(99), start);
    TokenBatch accused = tapped(audit.greedy("a", 9, 1), start, start.plusMillis(99));
    TokenBatch next =
        tapped(audit.sampled("a", 0, 0), start.plusMillis(100), start.plusMillis(100));
    accused.setRequestId("chatcmpl-7");
    next.setLast(false);

    audit.send(before, accused, next);
    audit.pass(ofMinutes(1));

    assertThat(leak().getEvidence())
        .containsEntry("latest_exchange", "chatcmpl-7")
        .doesNotContainKey("neighbours");
  }

  private static TokenBatch tapped(TokenBatch batch, Instant start, Instant heard) {
    batch.setOrigin(Origin.TAP);
    batch.setStartedAt(start);
    batch.setTime(heard);
    return batch;
  }

  @Test
  void hintsAtAHiddenDefaultUntilANeighbourComesToLight() {
    audit.send(watched(audit.greedy("a", 9, 1)));
    assertThat(leak().getEvidence()).containsKey("hidden_default");

    audit.pass(ofSeconds(20));
    audit.send(with(audit.sampled("a", 0, 0), b -> b.setStartedAt(Audit.START.minusSeconds(1))));
    audit.pass(ofMinutes(1));

    assertThat(leak().getEvidence()).doesNotContainKey("hidden_default");
  }

  @Test
  void givesNoHintWithoutAllOfAKnownReplicasTrafficUnlessAQuietProbeShowsIt() {
    audit.send(audit.greedy("a", 9, 1));
    audit.send(with(watched(audit.greedy(null, 9, 1)), b -> b.setModel("other")));
    assertThat(audit.alerts(GREEDY_VIOLATIONS))
        .hasSize(2)
        .noneMatch(alert -> alert.getEvidence().containsKey("hidden_default"));

    audit.send(with(audit.greedy("a", 9, 1), b -> b.setQuiet(true)));
    audit.pass(ofMinutes(1));

    assertThat(leak().getEvidence().get("hidden_default")).contains("quiet probe");
  }

  @Test
  void lowCoverageWarnsWithItsReasonsAndRecovers() {
    repeat(1, () -> with(audit.greedy("a", 100, 0), b -> b.setUnreported(900)));
    assertThat(audit.alerts(AUDIT_COVERAGE_LOW)).as("on too few tokens").isEmpty();

    repeat(9, () -> with(audit.greedy("a", 100, 0), b -> b.setUnreported(900)));
    assertThat(audit.alert(AUDIT_COVERAGE_LOW).getSeverity()).isEqualTo(WARNING);
    assertThat(audit.alert(AUDIT_COVERAGE_LOW).getEvidence())
        .containsEntry("coverage", "10%")
        .containsEntry("reasons", "unreported (9000)");

    repeat(50, () -> audit.greedy("a", 250, 0));
    assertThat(audit.alert(AUDIT_COVERAGE_LOW).getState()).isEqualTo(RESOLVED);
  }

  @Test
  void aSilentTapIsQuietButAReplicaScaledInIsNot() {
    audit.send(audit.greedy("a", 1, 0));
    for (int i = 0; i < 6; i++) {
      audit.send(audit.greedy("b", 1, 0));
      audit.pass(ofMinutes(10));
    }
    assertThat(audit.alerts(SOURCE_QUIET)).isEmpty();

    audit.send(with(audit.greedy("b", 1, 0), b -> b.setOrigin(Origin.PROBE)));
    audit.pass(ofMinutes(6));
    assertThat(audit.alert(SOURCE_QUIET).getLabels()).isEqualTo(Map.of("deployment", "chat"));

    repeat(1, () -> audit.greedy("c", 1, 0));
    assertThat(audit.alerts(SOURCE_QUIET))
        .extracting(Alert::getState)
        .containsExactly(FIRING, RESOLVED);
  }

  @Test
  void postsAreASourceOnlyOnceTheyAreSteady() {
    for (int i = 0; i < 3; i++) {
      audit.send(with(audit.greedy("a", 1, 0), b -> b.setOrigin(Origin.HTTP)));
      audit.pass(ofMinutes(20));
    }
    assertThat(audit.alerts(SOURCE_QUIET)).isEmpty();

    for (int i = 0; i < 10; i++) {
      audit.send(with(audit.greedy("a", 1, 0), b -> b.setOrigin(Origin.HTTP)));
      audit.pass(ofMinutes(2));
    }
    audit.pass(ofMinutes(15));

    assertThat(audit.alert(SOURCE_QUIET).getState()).isEqualTo(FIRING);
  }

  private Alert leak() {
    return audit.alert(GREEDY_VIOLATIONS);
  }

  /** Sends requests that all ran at once. */
  private void repeat(int times, Supplier<TokenBatch> batch) {
    for (int i = 0; i < times; i++) {
      audit.send(batch.get());
    }
    audit.settle();
  }

  private static TokenBatch watched(TokenBatch batch) {
    return with(batch, b -> b.setSeesAllTraffic(true));
  }

  private static void penalise(TokenBatch batch) {
    batch.getSampling().setPenalties(Map.of("repetition_penalty", 1.1));
    batch.getSampling().setExcuse("penalty");
  }
}
