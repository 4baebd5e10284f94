package io.fleetwatch.streams.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.SamplerOrder;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenText;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JudgeTest {
  private final TokenColumns.Packer tokens = new TokenColumns.Packer();
  private final TokenBatch batch = new TokenBatch();

  JudgeTest() {

    batch.setTexts(List.of());
  }

  @Test
  void aGreedyTokenMustBeABestOne() {
    tokens.add(-1f, -1f, -2f);
    tokens.add(-1.00005f, -1f, -1.00005f);
    tokens.add(-1f, -2f, -3f);
    tokens.add(-2.5f, -2.5f, -0.5f);
    batch.setFirstPosition(256);
    batch.setUnreported(7);
    batch.setTexts(List.of(new TokenText(0, "a", "a"), new TokenText(3, "sun", "sea")));

    Judgement judgement = judge(greedy());

    assertThat(judgement.counts().getClean()).isEqualTo(3);
    assertThat(judgement.counts().getUnreported()).isEqualTo(7);
    assertThat(judgement.counts().getViolations()).isEqualTo(Map.of("greedy", 1L));
    assertThat(judgement.violations().get(0))
        .extracting(
            Violation::getPosition, Violation::getToken, Violation::getBestToken, Violation::getGap)
        .containsExactly(259, "sun", "sea", 2f);
  }

  @Test
  void aBlindTokenIsCleanOnlyAboveOneHalf() {
    tokens.add(-0.69f);
    tokens.add(-0.70f, new float[] {-0.70f}, 1, true);
    tokens.add(Float.NaN, -1f);

    Judgement judgement = judge(greedy());

    assertThat(judgement.clean()).isEqualTo(1);
    assertThat(judgement.unverifiable()).isEqualTo(Map.of("blind_list", 1L, "no_logprob", 1L));
  }

  @Test
  void aLogitSaysNothingOfProbability() {
    tokens.add(12f);

    assertThat(judge(greedy().setLogprobs(LogprobKind.LOGITS)).clean()).isZero();
  }

  @Test
  void anExcuseLeavesNoTokenCleanOrAccused() {
    tokens.add(-1f, -1f, -2f);
    tokens.add(-2f, -1f, -2f);

    assertThat(judge(greedy().setExcuse("penalty")))
        .isEqualTo(new Judgement(0, 0, 0, 0, 0, Map.of("penalty", 2L), List.of(), Map.of(), false));
  }

  @Test
  void minTokensCountsFromTheStartOfTheChoice() {
    repeat(3, -2f, -1f, -2f);
    batch.setFirstPosition(10);

    Judgement judgement = judge(greedy().setJudgedFrom(12));

    assertThat(found(judgement)).containsExactly("greedy 12");
    assertThat(judgement.unverifiable()).isEqualTo(Map.of("min_tokens", 2L));
  }

  @Test
  void aBiasExcusesGapsThatMayBeWithinItsRange() {
    tokens.add(-3f, -1f, -3f);
    tokens.add(-3.5f, -1f, -3.5f);
    tokens.add(TokenColumns.FLOOR, -1f, -2f);

    Judgement judgement = judge(greedy().setBiasRange(2));

    assertThat(found(judgement)).containsExactly("greedy 1");
    assertThat(judgement.unverifiable()).isEqualTo(Map.of("logit_bias", 2L));
  }

  @Test
  void tiesDoNotCountTowardsTopK() {
    tokens.add(-2f, -1f, -2f, -2f);
    tokens.add(-3f, -1f, -2f, -3f);
    batch.setUnreported(5);

    Judgement judgement = judge(sampled(1).setTopK(2).setLogprobs(LogprobKind.PROCESSED));

    assertThat(found(judgement)).containsExactly("top_k 1");
    assertThat(judgement.sampled()).isEqualTo(1);
    assertThat(judgement.unreported()).isZero();
  }

  @Test
  void topPHasAMarginAndNeedsACoolKnownTemperature() {
    assertThat(topP(0.53, sampled(1))).containsExactly("top_p 0");
    assertThat(topP(0.51, sampled(1))).isEmpty();
    assertThat(topP(0.53, sampled(1.1))).isEmpty();
    assertThat(topP(0.53, sampled(1).clearTemperature())).isEmpty();
    assertThat(topP(0.53, sampled(1).setLogprobs(LogprobKind.LOGITS))).isEmpty();
    assertThat(topP(0.53, sampled(1).setBiasRange(0.1))).isEmpty();
  }

  @Test
  void minPAllowsForHeatButNotForCooling() {
    assertThat(minP(-3f, 1)).containsExactly("min_p 0");
    assertThat(minP(-3f, 2)).isEmpty();
    assertThat(minP(-2f, 0.1)).isEmpty();
    assertThat(minP(TokenColumns.FLOOR, 1)).as("may be just below the list").isEmpty();
  }

  @Test
  void aCollapseIsReportedOnceWhereChanceRunsOut() {
    // Each token is at most 2/3 likely, and (2/3)^69 is the first power below 1e-12.
    assertThat(collapse(sampled(1))).containsExactly("collapsed 68");
    assertThat(collapse(sampled(1).setTopP(0.9))).containsExactly("collapsed 68");
  }

  @Test
  void onlyRivalsThatAreSureToSurviveCountTowardsACollapse() {
    assertThat(collapse(sampled(1).setTopK(1))).isEmpty();
    assertThat(collapse(sampled(1).setTopP(0.4))).isEmpty();
    assertThat(collapse(sampled(1).setTopP(0.6).setTopK(2))).isEmpty();
    assertThat(collapse(sampled(2).setMinP(0.6))).isEmpty();
    assertThat(collapse(sampled(0.1))).isEmpty();
    assertThat(collapse(sampled(1).clearMinP())).isEmpty();
  }

  @Test
  void anyOtherTokenEndsARun() {
    repeat(60, log(0.4), log(0.4), log(0.2));
    tokens.add(log(0.2), log(0.4), log(0.2));
    repeat(60, log(0.4), log(0.4), log(0.2));

    assertThat(judge(sampled(1)).sampled()).isEqualTo(121);
  }

  private List<String> topP(double best, Sampling.Builder sampling) {
    tokens.add(log(0.2), log(best), log(0.2));
    return found(judge(sampling.setTopP(0.5)));
  }

  private List<String> minP(float emitted, double temperature) {
    tokens.add(emitted, -1f, -1.5f);
    return found(judge(sampled(temperature).setMinP(0.3)));
  }

  private List<String> collapse(Sampling.Builder sampling) {
    repeat(256, log(0.4), log(0.4), log(0.2));
    return found(judge(sampling));
  }

  private void repeat(int times, float logprob, float... list) {
    for (int i = 0; i < times; i++) {
      tokens.add(logprob, list);
    }
  }

  private Judgement judge(Sampling.Builder sampling) {
    tokens.packInto(batch);
    batch.setSampling(sampling.build());
    return Judge.judge(batch);
  }

  private static Sampling.Builder greedy() {
    return Sampling.newBuilder().setGreedy(true);
  }

  private static Sampling.Builder sampled(double temperature) {
    return Sampling.newBuilder()
        .setGreedy(false)
        .setOrder(SamplerOrder.TRUNCATION_FIRST)
        .setTemperature(temperature)
        .setTopK(0)
        .setTopP(1.0)
        .setMinP(0.0);
  }

  private static float log(double probability) {
    return (float) Math.log(probability);
  }

  private static List<String> found(Judgement judgement) {
    return judgement.violations().stream()
        .map(v -> Records.word(v.getKind()) + " " + v.getPosition())
        .toList();
  }
}
