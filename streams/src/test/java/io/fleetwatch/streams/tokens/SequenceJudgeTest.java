package io.fleetwatch.streams.tokens;

import static io.fleetwatch.schemas.tokens.TokenColumns.FLOOR;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.tokens.SamplerOrder;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequenceJudgeTest {
  private static final float[] LIST = {log(0.4), log(0.2), log(0.1)};
  private static final float[] FLAT = {-11, -11, -11};

  private final SequenceJudge judge = new SequenceJudge();

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 7, 256})
  void whereRecordsEndChangesNoVerdict(int size) {
    Sampling greedy = Sampling.newBuilder().setGreedy(true).build();

    assertThat(choice("flat", greedy, size, 5, -11, FLAT))
        .containsExactly("degenerate 3", "degenerate 4");
    // A best token has a chance of at most 4/7, whose 50th power is the first below 1e-12.
    assertThat(choice("cold", at(1), size, 100, LIST[0], LIST)).containsExactly("collapsed 49");
    // At 0.25 the runner-up has a chance of 1/17, and at 1 of 1/3: (17/3)^17 passes 3e12.
    assertThat(choice("hot", at(0.25), size, 20, LIST[1], LIST)).containsExactly("hot 16");
  }

  @Test
  void aRunDoesNotReachAcrossAMissingRecordOrIntoAnotherChoice() {
    TokenBatch other = record("a", at(1), 3, 3, -11, FLAT);
    other.setChoice(1);

    assertThat(
            List.of(
                record("a", at(1), 0, 3, -11, FLAT), other, record("a", at(1), 4, 3, -11, FLAT)))
        .allSatisfy(batch -> assertThat(judge.judge(batch).violations()).isEmpty());
  }

  @Test
  void aReplicaIsConvictedOnlyByDrawsThatAreEachNew() {
    Sampling seeded = Sampling.newBuilder(at(0.7)).setFreshDraws(false).build();

    assertThat(runsHot(i -> record("again", at(0.7), 0, 5, LIST[1], LIST))).isFalse();
    assertThat(runsHot(i -> record("seeded" + i, seeded, 0, 5, LIST[1], LIST))).isFalse();
    assertThat(runsHot(i -> record("new" + i, at(0.7), 0, 5, LIST[1], LIST))).isTrue();
  }

  @Test
  void aGapOfFortyTemperaturesIsHotButAPlaceholderIsNoGap() {
    assertThat(choice("a", at(0.1), 1, 1, -5.1f, -1, -5.1f)).containsExactly("hot 0");
    assertThat(choice("b", at(0.1), 1, 1, -4.9f, -1, -4.9f)).isEmpty();
    assertThat(choice("c", at(1), 1, 1, FLOOR, -1, -2, FLOOR)).isEmpty();
  }

  @Test
  void aRuleThatCouldNotFailJudgesNothing() {
    Sampling wide = Sampling.newBuilder(at(1)).setTopP(0.99).setTopK(40).build();

    Judgement judgement = judge.judge(record("a", wide, 0, 9, -1, -1));

    assertThat(judgement.sampled()).isEqualTo(9);
    assertThat(judgement.sampledJudged()).isZero();
    assertThat(judgement.passed()).isEmpty();
  }

  private boolean runsHot(IntFunction<TokenBatch> request) {
    return IntStream.range(0, 100)
        .mapToObj(request)
        .map(judge::judge)
        .anyMatch(Judgement::replicaRunsHot);
  }

  private List<String> choice(
      String id, Sampling sampling, int size, int tokens, float emitted, float... list) {
    List<String> found = new ArrayList<>();
    for (int from = 0; from < tokens; from += size) {
      judge
          .judge(record(id, sampling, from, Math.min(size, tokens - from), emitted, list))
          .violations()
          .forEach(v -> found.add(Records.word(v.getKind()) + " " + v.getPosition()));
    }
    return found;
  }

  private static TokenBatch record(
      String id, Sampling sampling, int from, int tokens, float emitted, float... list) {
    TokenColumns.Packer packer = new TokenColumns.Packer();
    for (int i = 0; i < tokens; i++) {
      packer.add(emitted, list);
    }
    TokenBatch batch = new TokenBatch();
    batch.setDeployment("chat");
    batch.setExchangeId(id);
    batch.setFirstPosition(from);
    batch.setSampling(sampling);
    batch.setTexts(List.of());
    packer.packInto(batch);
    return batch;
  }

  private static Sampling at(double temperature) {
    return Sampling.newBuilder()
        .setGreedy(false)
        .setOrder(SamplerOrder.TEMPERATURE_FIRST)
        .setFreshDraws(true)
        .setTemperature(temperature)
        .setTopK(0)
        .setTopP(1.0)
        .setMinP(0.0)
        .build();
  }

  private static float log(double probability) {
    return (float) Math.log(probability);
  }
}
