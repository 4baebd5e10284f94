package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.producers.exchanges.Bodies.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a small input grows into is either not held, or charged to the budget. */
class ExchangeMemoryTest {
  private static final int MIB = 1 << 20;
  private static final DeploymentProfile VLLM = DeploymentProfile.of("chat", Engine.VLLM);

  private final MemoryBudget budget = new MemoryBudget(2 * MIB);
  private final List<TokenBatch> records = new ArrayList<>();

  @Test
  void aRequestHoldsNoValueThatNoRuleReads() throws UnreadableException {
    String text = "'" + "x".repeat(4 * MIB) + "'";
    String many = "[" + "{},".repeat(MIB) + "{}]";

    ExchangeRequest request =
        request(
            "{'temperature':0,'user':%1$s,'other':%2$s,'options':{'more':%1$s},'bad_words':%2$s,'response_format':{'json_schema':{'schema':%2$s}}}"
                .formatted(text, many),
            budget.lease());

    assertThat(budget.used()).isLessThan(16 << 10);
    assertThat(request.sampling(VLLM).getExcuse()).isEqualTo("banned_tokens");
  }

  @Test
  void aBiasTakesEightBytesForEachToken() throws UnreadableException {
    MemoryBudget roomy = new MemoryBudget(16 * MIB);

    ExchangeRequest request =
        request(
            "{'logit_bias':{" + join(150_000, id -> "'" + id + "':" + (id % 3 - 1)) + "}}",
            roomy.lease());

    assertThat(roomy.used()).isBetween(8 * 150_000L, 9 * 150_000L);
    assertThat(request.sampling(VLLM).getBiasRange()).isEqualTo(2);
  }

  static Stream<Named<String>> largeRequests() {
    return Stream.of(
        Named.of("many fields", "{" + join(20_000, i -> "'f" + i + "':0") + "}"),
        Named.of("long names", "{" + join(50, i -> "'" + "k".repeat(40_000) + i + "':0") + "}"),
        Named.of("a long grammar", "{'grammar':'" + "x".repeat(2 * MIB) + "'}"),
        Named.of("a batch's settings", "{'sampling_params':[" + join(50_000, i -> "{}") + "]}"),
        Named.of("biases by text", "{'logit_bias':{" + join(50_000, i -> "'t" + i + "':1") + "}}"));
  }

  @ParameterizedTest
  @MethodSource("largeRequests")
  void whatARequestDoesHoldIsCharged(String body) {
    assertThatExceptionOfType(OverBudgetException.class)
        .isThrownBy(() -> request(body, budget.lease()));
  }

  static Stream<Named<String>> largeResponses() {
    String list = "'top_logprobs':[" + join(127, i -> "[-1]") + "]";
    return Stream.of(
        Named.of(
            "tiny entries",
            "{'choices':[{'logprobs':{'content':[" + join(50_000, i -> "0") + "]}}]}"),
        Named.of("an unfinished value", "{'a':'" + "x".repeat(3 * MIB)),
        Named.of(
            "echoed settings",
            "{'generation_settings':{" + join(20_000, i -> "'f" + i + "':0") + "}}"),
        Named.of("many choices", join(4000, i -> "{'choices':[{'index':" + i + "}]}")),
        Named.of(
            "long lists in many choices",
            join(
                4000,
                i ->
                    "{'choices':[{'index':%d,'logprobs':{'content':[{%s}]}}]}"
                        .formatted(i % 100, list))),
        Named.of(
            "an echoed prompt of unknown length",
            join(30_000, i -> "{'choices':[{'text':'','logprobs':{'token_logprobs':[-1]}}]}")),
        Named.of(
            "records that wait for the server's settings",
            join(5000, i -> "{'completion_probabilities':[{" + list + "}]}")));
  }

  @ParameterizedTest
  @MethodSource("largeResponses")
  void whatAResponseHoldsIsChargedUntilItEnds(String body) {
    ExchangeReader reader =
        new ExchangeReader(
            VLLM,
            Bodies.request("{'prompt':'','echo':true}"),
            ExchangeContext.of(Origin.TAP, "a", Instant.EPOCH),
            InstantSource.fixed(Instant.EPOCH),
            records::add,
            budget.lease());

    assertThatExceptionOfType(OverBudgetException.class).isThrownBy(() -> reader.feed(json(body)));
    reader.end();

    assertThat(records).last().returns(true, TokenBatch::getLast);
    assertThat(budget.used()).isZero();
  }

  @Test
  void anExchangeThatCouldNeverFitCostsOnlyItsLine() throws IOException {
    try (ExchangeFile file = file(3 * MIB)) {
      assertThat(file.next()).asString().contains("line=1", "2 MiB of memory");
      assertThat(file.next()).isInstanceOf(ExchangeFile.Good.class);
    }
    assertThat(budget.used()).isZero();
  }

  @Test
  void anExchangeThatWouldFitLaterIsNotABadLine() throws IOException {
    budget.lease().take(3 * MIB / 2);

    try (ExchangeFile file = file(MIB)) {
      assertThatExceptionOfType(OverBudgetException.class).isThrownBy(file::next);
    }
  }

  private ExchangeFile file(int promptLength) {
    byte[] lines =
        json("{'id':1,'request':{'input':'" + "x".repeat(promptLength) + "'}}\n{'request':{}}");
    return ExchangeFile.open(new ByteArrayInputStream(lines), Long.MAX_VALUE, budget.lease());
  }

  private static ExchangeRequest request(String body, Lease memory) throws UnreadableException {
    return ExchangeRequest.parse(new ByteArrayInputStream(json(body)), memory);
  }

  private static String join(int count, IntFunction<String> each) {
    return IntStream.range(0, count).mapToObj(each).collect(joining(","));
  }
}
