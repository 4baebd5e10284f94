package io.fleetwatch.app.check;

import static io.fleetwatch.simulator.sampling.SamplerSettings.GREEDY;
import static io.fleetwatch.simulator.sampling.SamplerSettings.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.TextPolicy;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenCheck;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.simulator.sampling.Generation;
import io.fleetwatch.simulator.sampling.Generation.Position;
import io.fleetwatch.simulator.sampling.LogitSource;
import io.fleetwatch.simulator.sampling.ReferenceSampler;
import io.fleetwatch.simulator.sampling.ReplyFormat;
import io.fleetwatch.simulator.sampling.SamplerSettings;
import io.fleetwatch.simulator.sampling.SyntheticLogits;
import io.fleetwatch.simulator.sampling.Vocabulary;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The readers and the rules together, against a sampler whose every choice is known. */
class VerdictPropertiesTest {
  /** The scorecard makes the long run. */
  private static final int HEALTHY_TOKENS = 40_000;

  private static final SamplerSettings PRESENCE = GREEDY.withPenalties(0.6, 0, 1);
  private static final SamplerSettings FREQUENCY = GREEDY.withPenalties(0, 0.3, 1);
  private static final SamplerSettings REPETITION = GREEDY.withPenalties(0, 0, 1.05);
  private static final SamplerSettings MASKED = GREEDY.withAllowed(Set.of(2, 3, 5));

  private final SplittableRandom random = new SplittableRandom(20260310);
  private final LogitSource logits = new SyntheticLogits(1);
  private final SequenceJudge judge = new SequenceJudge();
  private int exchanges;

  @ParameterizedTest
  @EnumSource
  void noHealthyRequestOrReplicaIsAccused(ReplyFormat format) throws Exception {
    TokenCounts counts = VerdictSums.none();
    while (VerdictSums.reported(counts) < HEALTHY_TOKENS) {
      SamplerSettings settings = SamplerSettings.any(random);
      Generation generation = generate(format, settings, 1 + random.nextInt(600));

      Verdicts verdicts =
          judge(format, settings, generation, 1 + random.nextInt(5), random.nextBoolean());

      assertThat(verdicts.findings()).as("%s", settings).isEmpty();
      assertThat(verdicts.hotReplica).isNull();
      assertThat(verdicts.tokens()).isEqualTo(generation.positions().size());
      VerdictSums.add(counts, verdicts.counts);
    }
    assertThat(counts.getClean()).isGreaterThan(5000);
  }

  /**
   * Without truncation nothing makes the draws colder, so the least bias in the sums would show.
   */
  @ParameterizedTest
  @EnumSource(names = {"VLLM_CHAT", "VLLM_CHAT_IDS", "VLLM_COMPLETIONS", "VLLM_COLLECTED"})
  void aReplicaAtExactlyTheRightTemperatureIsNotAccused(ReplyFormat format) throws Exception {
    for (int i = 0; i < HEALTHY_TOKENS / 1000; i++) {
      SamplerSettings settings = at(0.3 + i % 3 * 0.6).withPenalties(i % 2 * 0.5, 0, 1);

      Verdicts verdicts = judge(format, settings, generate(format, settings, 500), 5, false);

      assertThat(verdicts.findings()).isEmpty();
      assertThat(verdicts.hotReplica).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "VLLM_COMPLETIONS")
  void everyLeakedTokenWithARevealingListIsFoundAndNoneIsClean(ReplyFormat format)
      throws Exception {
    for (int listed = 1; listed <= 5; listed++) {
      for (boolean stream : List.of(false, true)) {
        int size = listed;
        Generation generation = generate(format, at(0.5 + 1.5 * random.nextDouble()), 300);
        List<Position> positions = generation.positions();
        List<Integer> leaked =
            IntStream.range(0, 300).filter(i -> positions.get(i).missesTheBest()).boxed().toList();

        Verdicts verdicts = judge(format, GREEDY, generation, listed, stream);

        assertThat(leaked).hasSizeGreaterThan(30);
        assertThat(verdicts.findings())
            .extracting(finding -> finding.violation().getPosition())
            .isEqualTo(leaked.stream().filter(i -> format.reveals(i, size, stream)).toList());
        assertThat(verdicts.counts.getClean()).isLessThanOrEqualTo(300 - leaked.size());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"VLLM_CHAT", "VLLM_COMPLETIONS", "LLAMACPP_NATIVE", "OLLAMA_NATIVE"})
  void aSampledRequestThatLosesASettingIsCaught(ReplyFormat format) throws Exception {
    SamplerSettings free = at(1);

    assertThat(kinds(format, free.withTruncation(2, 1, 0), free)).containsOnly(ViolationKind.TOP_K);
    assertThat(kinds(format, free.withTruncation(0, 0.5, 0), free))
        .containsOnly(ViolationKind.TOP_P);
    assertThat(kinds(format, free.withTruncation(0, 1, 0.3), free))
        .containsOnly(ViolationKind.MIN_P);
    assertThat(kinds(format, free, GREEDY)).containsOnly(ViolationKind.COLLAPSED);
    assertThat(kinds(format, at(0.3), free)).containsOnly(ViolationKind.HOT);
  }

  static Stream<Arguments> leaks() {
    ReplyFormat ids = ReplyFormat.VLLM_CHAT_IDS;
    ReplyFormat collected = ReplyFormat.VLLM_COLLECTED;
    return Stream.of(
        Arguments.of("presence lost", ids, PRESENCE, GREEDY),
        Arguments.of("frequency lost", collected, FREQUENCY, GREEDY),
        Arguments.of("another's penalty", ids, PRESENCE, FREQUENCY),
        Arguments.of("penalised, then sampled", ReplyFormat.VLLM_CHAT, PRESENCE, at(1)),
        Arguments.of("the same in a map", ReplyFormat.VLLM_COMPLETIONS, PRESENCE, at(1)),
        Arguments.of("repetition, then sampled", ids, REPETITION, at(1)),
        Arguments.of("the same, collected", collected, REPETITION, at(1)),
        Arguments.of("mask lost", ids, MASKED, GREEDY),
        Arguments.of("mask lost while sampled", collected, at(1).withAllowed(Set.of(2)), at(1)),
        Arguments.of("sampled within the mask", ids, MASKED, at(2).withAllowed(MASKED.allowed())),
        Arguments.of("cold and penalised runs hot", ids, at(0.2).withPenalties(1, 0, 1), at(1)),
        Arguments.of("on Gaudi", ReplyFormat.GAUDI_CHAT_IDS, PRESENCE, at(1)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("leaks")
  void eachKindOfLeakIsCaughtInMostRequests(
      String name, ReplyFormat format, SamplerSettings asked, SamplerSettings used)
      throws Exception {
    int caught = 0;
    for (int i = 0; i < 20; i++) {
      Verdicts verdicts = judge(format, asked, generate(format, used, 300), 5, i % 2 == 0);
      caught += verdicts.findings().isEmpty() ? 0 : 1;
    }

    assertThat(caught).isGreaterThanOrEqualTo(14);
  }

  /**
   * The pieces of a Chinese character are all spelled alike, and are often the likeliest tokens.
   */
  @Test
  void tokensThatShareAPlaceInAMapDoNotLookHot() throws Exception {
    ReplyFormat format = ReplyFormat.VLLM_COMPLETIONS;
    LogitSource pieces =
        new LogitSource() {
          private final Vocabulary vocabulary =
              new Vocabulary(List.of("?", "?", "a", "b", "c", "d"));

          @Override
          public Vocabulary vocabulary() {
            return vocabulary;
          }

          @Override
          public int candidates() {
            return 6;
          }

          @Override
          public void next(int[] ids, double[] logits) {
            Arrays.setAll(ids, rank -> rank);
            Arrays.setAll(logits, rank -> -0.8 * rank);
          }
        };
    Generation generation = new ReferenceSampler(format.engine, pieces, 1).generate(at(1), 2000);

    Verdicts verdicts = judge(format, at(1), generation, 5, false);

    assertThat(verdicts.findings()).isEmpty();
    assertThat(verdicts.hotReplica).isNull();
  }

  @Test
  void aPenaltyIsReplayedAcrossRecords() throws Exception {
    ReplyFormat format = ReplyFormat.VLLM_CHAT_IDS;
    Generation generation =
        new ReferenceSampler(format.engine, logits, 1)
            .generate(position -> position < 600 ? FREQUENCY : GREEDY, 700);

    assertThat(judge(format, FREQUENCY, generation, 5, true).findings())
        .hasSizeGreaterThan(20)
        .allMatch(finding -> finding.violation().getPosition() >= 600);
  }

  @Test
  void aSmallExcessOfHeatAccusesTheReplicaAndNoRequest() throws Exception {
    ReplyFormat format = ReplyFormat.VLLM_CHAT;
    Verdicts verdicts;
    int requests = 0;
    do {
      verdicts = judge(format, at(0.7), generate(format, at(1), 50), 5, false);
      assertThat(verdicts.findings()).isEmpty();
    } while (verdicts.hotReplica == null && ++requests < 100);

    assertThat(verdicts.hotReplica).isEqualTo("deployment chat");
  }

  @ParameterizedTest
  @EnumSource
  void splittingAResponseAtAnyByteChangesNothing(ReplyFormat format) throws Exception {
    Generation generation = generate(format, at(2), 4);
    for (boolean stream : List.of(false, true)) {
      byte[] request = format.request(PRESENCE, 2, stream);
      byte[] response = format.response(generation, 2, stream);
      List<TokenBatch> whole = read(format, Origin.TAP, request, response);

      for (int cut = 0; cut <= response.length; cut++) {
        assertThat(read(format, Origin.TAP, request, response, cut)).isEqualTo(whole);
      }
      int[] everyByte = IntStream.range(0, response.length).toArray();
      assertThat(read(format, Origin.TAP, request, response, everyByte)).isEqualTo(whole);
      assertThat(whole.stream().mapToInt(TokenColumns::size).sum()).isEqualTo(4);
    }
  }

  private List<ViolationKind> kinds(ReplyFormat format, SamplerSettings asked, SamplerSettings used)
      throws Exception {
    return judge(format, asked, generate(format, used, 1000), 5, true).findings().stream()
        .map(finding -> finding.violation().getKind())
        .toList();
  }

  private Generation generate(ReplyFormat format, SamplerSettings settings, int length) {
    return new ReferenceSampler(format.engine, logits, random.nextLong())
        .generate(settings, length);
  }

  private Verdicts judge(
      ReplyFormat format, SamplerSettings asked, Generation generation, int listed, boolean stream)
      throws UnreadableException {
    Verdicts verdicts = new Verdicts("a", judge, Lease.unlimited());
    byte[] request = format.request(asked, listed, stream);
    byte[] response = format.response(generation, listed, stream);
    for (TokenBatch record : read(format, Origin.HTTP, request, response)) {
      record.setExchangeId("e" + exchanges);
      assertThat(TokenCheck.fault(record)).isEmpty();
      verdicts.add(record);
    }
    exchanges++;
    return verdicts;
  }

  private static List<TokenBatch> read(
      ReplyFormat format, Origin origin, byte[] request, byte[] response, int... cuts)
      throws UnreadableException {
    List<TokenBatch> records = new ArrayList<>();
    ExchangeReader reader =
        new ExchangeReader(
            DeploymentProfile.of("chat", Engine.named(format.declaredEngine))
                .withTokenText(TextPolicy.ALL),
            ExchangeRequest.parse(request),
            ExchangeContext.of(origin, "a", Instant.EPOCH),
            InstantSource.fixed(Instant.EPOCH),
            records::add);
    int from = 0;
    for (int cut : cuts) {
      reader.feed(response, from, cut - from);
      from = cut;
    }
    reader.feed(response, from, response.length - from);
    reader.end();
    assertThat(reader.fault()).isEmpty();
    return records;
  }
}
