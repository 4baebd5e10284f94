package io.fleetwatch.app.probe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.TamperingProxy;
import io.fleetwatch.simulator.llm.LlmQuirks;
import io.fleetwatch.simulator.llm.LlmQuirks.Fault;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the probe makes of each kind of fault. The runs with default flags are in StaleBatchIT. */
class ProbeFaultsTest {
  private static final Duration STEP = Duration.ofMillis(1);

  @TempDir private Path folder;

  @Test
  void namesAStaleRowAndSavesAWaveThatRepeatsItOnlyThere() {
    try (SimulatedLlm stale =
            new SimulatedLlm("sim", 1, STEP, vllm().stepBudget(2048).fault(Fault.STALE_ROWS));
        SimulatedLlm healthy = new SimulatedLlm("sim", 1, STEP, vllm().stepBudget(2048))) {
      Cli run = probe(stale.uri(), "--waves", 2, "--max-tokens", 40, "--json");

      assertThat(run.code()).as(run.out()).isEqualTo(1);
      JsonNode result = run.jsonLines().get(0);
      assertThat(result.at("/quiet/violations")).isEmpty();
      assertThat(result.at("/leak/sources").findValuesAsText("setting"))
          .as(run.out())
          .containsOnly("temperature");
      assertThat(probe(stale.uri(), "--replay", wave(), "--waves", 6).code()).isEqualTo(1);
      assertThat(probe(healthy.uri(), "--replay", wave(), "--waves", 6).code()).isZero();
    }
  }

  @Test
  void namesAMaskThatARowLeftBehind() {
    try (SimulatedLlm server =
        new SimulatedLlm("sim", 1, Duration.ofMillis(2), vllm().fault(Fault.STALE_MASK))) {
      Cli run = probe(server.uri(), "--waves", 16, "--prompt-tokens", 30, "--max-tokens", 40);

      assertThat(run.code()).as(run.out()).isEqualTo(1);
      assertThat(run.out()).contains("gets allowed_token_ids from request");
    }
  }

  @Test
  void pinsEachRankAndFailsOnlyTheFaultyOne() {
    try (SimulatedLlm server =
        new SimulatedLlm(
            "sim", 1, STEP, vllm().ranks(2).stepBudget(2048).fault(Fault.STALE_ROWS))) {
      Cli run = probe(server.uri(), "--waves", 2, "--max-tokens", 40, "--json");

      assertThat(run.jsonLines())
          .map(line -> line.path("target").asText() + " " + line.path("verdict").asText())
          .containsExactly(server.uri() + ", rank 0 pass", server.uri() + ", rank 1 fail");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "min_p, min_p",
    "top_k, top_k",
    "top_p, top_p",
    "allowed_token_ids, allowed_token_ids",
    "logit_bias, logit_bias",
    "presence_penalty frequency_penalty, penalties"
  })
  void reportsAnIgnoredSettingAndPasses(String fields, String reported) {
    JsonNode result = probe(vllm().ignoring(fields.split(" ", -1)), "--json").jsonLines().get(0);

    assertThat(result.path("verdict").asText()).as(result.toString()).isEqualTo("pass");
    assertThat(result.path("ignored")).map(JsonNode::asText).containsExactly(reported);
  }

  @Test
  void findsTruncationDefaults() {
    Cli run = probe(vllm().defaults(Map.of("top_k", 20, "top_p", 0.8, "frequency_penalty", 0.5)));

    assertThat(run.out())
        .contains("defaults: {frequency_penalty: 0.5, top_k: 20, top_p: 0.8}", "PASS")
        .doesNotContain("ignores");
  }

  @ParameterizedTest
  @CsvSource({"FLAT_LOGITS, NaN or all the same", "STUCK, end in a loop"})
  void failsDegenerateOutput(Fault fault, String words) {
    Cli run =
        probe(vllm().fault(fault), "--requests", 48, "--prompt-tokens", 30, "--max-tokens", 64);

    assertThat(run.code()).as(run.out()).isEqualTo(1);
    assertThat(run.out()).contains("degenerate", words).doesNotContain("leak into", "defaults:");
  }

  @Test
  void failsAServerThatCannotWriteItsNaN() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    byte[] error =
        "{\"error\":\"Out of range float values are not JSON compliant: nan\"}"
            .getBytes(StandardCharsets.UTF_8);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(500, error.length);
          exchange.getResponseBody().write(error);
          exchange.close();
        });
    server.start();
    try {
      Cli run = probe(URI.create("http://127.0.0.1:" + server.getAddress().getPort()));

      assertThat(run.code()).as(run.out()).isEqualTo(1);
      assertThat(run.out()).contains("the server computed NaN");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void doesNotPassWhenMostGreedyTokensWentUnseen() {
    AtomicInteger greedy = new AtomicInteger();
    try (SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ZERO, vllm());
        TamperingProxy proxy =
            new TamperingProxy(
                server.uri(),
                (request, others) -> {
                  if (request.getDouble("temperature") == 0 && greedy.incrementAndGet() % 4 > 0) {
                    request.remove("logprobs");
                  }
                })) {
      Cli run = probe(proxy.uri(), "--requests", 16);

      assertThat(run.code()).as(run.out()).isEqualTo(3);
      assertThat(run.out()).contains("% of the greedy tokens could be verified");
    }
  }

  @Test
  void sendsNothingSampledToGaudiWithoutTheUsersWord() {
    AtomicInteger sampled = new AtomicInteger();
    try (SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ZERO, vllm());
        TamperingProxy proxy =
            new TamperingProxy(
                server.uri(),
                (request, others) ->
                    sampled.addAndGet(request.getDouble("temperature") > 0 ? 1 : 0))) {
      Cli unasked = probe(proxy.uri(), "--engine", "vllm-gaudi");

      assertThat(sampled).hasValue(0);
      assertThat(unasked.code()).isEqualTo(3);
      assertThat(unasked.out()).contains("--allow-sampled");
      assertThat(probe(proxy.uri(), "--engine", "vllm-gaudi", "--allow-sampled").code()).isZero();
    }
  }

  @Test
  void makesItsWavesAsLongAsTheServerTakes() {
    JsonNode result = probe(vllm().context(20_000), "--json").jsonLines().get(0);

    assertThat(result.path("longest_prompt_tokens").asInt()).isBetween(15_000, 20_000);
    assertThat(result.path("failed_requests").asInt()).isZero();
  }

  private Cli probe(LlmQuirks quirks, Object... options) {
    try (SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ZERO, quirks)) {
      return probe(server.uri(), options);
    }
  }

  private Cli probe(URI server, Object... options) {
    Stream<Object> light =
        Map.of(
                "--quiet-requests",
                2,
                "--requests",
                6,
                "--waves",
                1,
                "--seed",
                1,
                "--save-wave",
                wave())
            .entrySet()
            .stream()
            .filter(flag -> !List.of(options).contains(flag.getKey()))
            .flatMap(flag -> Stream.of(flag.getKey(), flag.getValue()));
    return Cli.run(
        Stream.concat(Stream.concat(Stream.of("probe", "--url", server), light), Stream.of(options))
            .toArray());
  }

  private Path wave() {
    return folder.resolve("wave.json");
  }

  private static LlmQuirks vllm() {
    return new LlmQuirks().owner("vllm");
  }
}
