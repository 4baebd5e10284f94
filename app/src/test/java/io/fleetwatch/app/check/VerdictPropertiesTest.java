package io.fleetwatch.app.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.check.ReferenceSampler.Knobs;
import io.fleetwatch.app.check.ReferenceSampler.Step;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.TextPolicy;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The readers and the rules together, against a sampler whose every choice is known. */
class VerdictPropertiesTest {
  private static final Knobs GREEDY = Knobs.plain(0, 0, 1, 0);

  private final Random random = new Random(20260310);

  @ParameterizedTest
  @EnumSource
  void aTenthOfAMillionHealthyTokensGiveNoViolation(Dialect dialect) throws Exception {
    random.setSeed(dialect.name().hashCode());
    long tokens = 0;
    long clean = 0;
    while (tokens < 100_000) {
      Knobs knobs =
          new Knobs(
              oneOf(0, 0, 0, 0.02, 0.3, 0.7, 1, 1.5),
              (int) oneOf(0, 0, 1, 2, 3, 10),
              oneOf(1, 1, 0.95, 0.7, 0.3),
              oneOf(0, 0, 0.05, 0.3, 0.7),
              oneOf(0, 0, 0, 0, 1.5),
              oneOf(0, 0, 0, 0, 2, -5),
              (int) oneOf(0, 0, 0, 50));
      List<Step> steps = generate(dialect, knobs, 1 + random.nextInt(400));

      Verdicts verdicts = judge(dialect, knobs, steps, 1 + random.nextInt(5), random.nextBoolean());

      assertThat(verdicts.findings()).as("%s", knobs).isEmpty();
      assertThat(verdicts.tokens()).isEqualTo(steps.size());
      tokens += steps.size();
      clean += verdicts.counts.getClean();
    }
    assertThat(clean).isGreaterThan(10_000);
  }

  @ParameterizedTest
  @EnumSource
  void everyLeakedTokenWithARevealingListIsFoundAndNoneIsClean(Dialect dialect) throws Exception {
    int found = 0;
    for (int listed = 1; listed <= 5; listed++) {
      for (boolean stream : List.of(false, true)) {
        int size = listed;
        List<Step> steps = generate(dialect, Knobs.plain(oneOf(0.5, 1, 2), 0, 1, 0), 300);
        List<Integer> leaked =
            IntStream.range(0, 300).filter(i -> steps.get(i).missesTheBest()).boxed().toList();

        Verdicts verdicts = judge(dialect, GREEDY, steps, listed, stream);

        assertThat(verdicts.findings())
            .extracting(finding -> finding.violation().getPosition())
            .isEqualTo(leaked.stream().filter(i -> dialect.reveals(i, size, stream)).toList());
        assertThat(verdicts.counts.getClean()).isLessThanOrEqualTo(steps.size() - leaked.size());
        found += verdicts.findings().size();
      }
    }
    assertThat(found).isGreaterThan(300);
  }

  @ParameterizedTest
  @EnumSource(names = {"VLLM_CHAT", "VLLM_COMPLETIONS", "LLAMACPP_NATIVE", "OLLAMA_NATIVE"})
  void aSampledRequestThatLosesASettingIsCaught(Dialect dialect) throws Exception {
    Knobs free = Knobs.plain(1, 0, 1, 0);

    assertThat(kinds(dialect, Knobs.plain(1, 2, 1, 0), free)).containsOnly(ViolationKind.TOP_K);
    assertThat(kinds(dialect, Knobs.plain(1, 0, 0.5, 0), free)).containsOnly(ViolationKind.TOP_P);
    assertThat(kinds(dialect, Knobs.plain(1, 0, 1, 0.3), free)).containsOnly(ViolationKind.MIN_P);
    assertThat(kinds(dialect, free, GREEDY)).containsOnly(ViolationKind.COLLAPSED);
  }

  @ParameterizedTest
  @EnumSource
  void splittingAResponseAtAnyByteChangesNothing(Dialect dialect) throws Exception {
    List<Step> steps = generate(dialect, Knobs.plain(2, 0, 1, 0), 4);
    for (boolean stream : List.of(false, true)) {
      byte[] request = dialect.request(GREEDY, 2, stream);
      byte[] response = dialect.response(steps, 2, stream);
      List<TokenBatch> whole = read(dialect, Origin.TAP, request, response);

      for (int cut = 0; cut <= response.length; cut++) {
        assertThat(read(dialect, Origin.TAP, request, response, cut)).isEqualTo(whole);
      }
      int[] everyByte = IntStream.range(0, response.length).toArray();
      assertThat(read(dialect, Origin.TAP, request, response, everyByte)).isEqualTo(whole);
      assertThat(whole.stream().mapToInt(TokenColumns::size).sum()).isEqualTo(4);
    }
  }

  private List<ViolationKind> kinds(Dialect dialect, Knobs asked, Knobs used) throws Exception {
    return judge(dialect, asked, generate(dialect, used, 1000), 5, true).findings().stream()
        .map(finding -> finding.violation().getKind())
        .toList();
  }

  private List<Step> generate(Dialect dialect, Knobs knobs, int length) {
    return ReferenceSampler.generate(random, knobs, dialect.order(), dialect.isProcessed(), length);
  }

  private double oneOf(double... values) {
    return values[random.nextInt(values.length)];
  }

  private static Verdicts judge(
      Dialect dialect, Knobs asked, List<Step> steps, int listed, boolean stream)
      throws UnreadableException {
    Verdicts verdicts = new Verdicts("a", new SequenceJudge(), Lease.unlimited());
    byte[] request = dialect.request(asked, listed, stream);
    for (TokenBatch record :
        read(dialect, Origin.HTTP, request, dialect.response(steps, listed, stream))) {
      assertThat(TokenColumns.fault(record)).isEmpty();
      verdicts.add(record);
    }
    return verdicts;
  }

  private static List<TokenBatch> read(
      Dialect dialect, Origin origin, byte[] request, byte[] response, int... cuts)
      throws UnreadableException {
    List<TokenBatch> records = new ArrayList<>();
    ExchangeReader reader =
        new ExchangeReader(
            DeploymentProfile.of("chat", dialect.engine).withTokenText(TextPolicy.ALL),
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
