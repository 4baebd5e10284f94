package io.fleetwatch.app.probe;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.testing.TamperingProxy;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.simulator.aws.LoopbackAws;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The probe and the canary against a simulated server with one thing wrong at a time. */
class ProbeTest {
  @AutoClose private final SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ZERO);

  @Test
  void passesAHealthyServerOnEitherRouteAndAtEachAddress() {
    Cli chat = probe("--url", server.uri() + "/v1/", "--each-address");
    Cli completions = probe("--url", server.uri() + "/v1/completions");

    assertThat(chat.code()).as(chat.out()).isZero();
    assertThat(chat.out())
        .contains("at 127.0.0.1, model sim", "about 2,500 tokens", "defaults: {}");
    assertThat(chat.err()).contains("mixed load: 8 of 8");
    assertThat(completions.code()).as(completions.out()).isZero();
  }

  @Test
  void doesNotBlameAHiddenDefaultForSamplingThatIsAlwaysOn() {
    try (TamperingProxy proxy =
        new TamperingProxy(server.uri(), (request, others) -> request.put("temperature", 1))) {
      Cli run =
          probe(
              "--url", proxy.uri(), "--json", "--save-wave", Scratch.folder().resolve("wave.json"));

      assertThat(run.code()).isEqualTo(1);
      JsonNode result = run.jsonLines().get(0);
      assertThat(result.path("notes").toString()).contains("ignores temperature 0");
      assertThat(result.path("defaults").isNull()).isTrue();
      assertThat(result.path("estimated_temperature").asDouble()).isBetween(0.7, 1.4);
    }
  }

  @Test
  void doesNotPassAServerThatNeverSamples() {
    try (TamperingProxy proxy =
        new TamperingProxy(server.uri(), (request, others) -> request.put("temperature", 0))) {
      // Too short to show the loops that greedy replies end in.
      Cli run = probe("--url", proxy.uri(), "--max-tokens", 47);

      assertThat(run.code()).as(run.out()).isEqualTo(3);
      assertThat(run.out()).contains("never samples");
    }
  }

  @Test
  void doesNotPassAServerThatGivesNoLogprobs() {
    try (TamperingProxy proxy =
        new TamperingProxy(server.uri(), (request, others) -> request.remove("logprobs"))) {
      Cli run = probe("--url", proxy.uri());

      assertThat(run.code()).isEqualTo(3);
      assertThat(run.out()).contains("returned no logprobs").doesNotContain("defaults:");
    }
  }

  @Test
  void doesNotPassAServerThatDiesHalfWay() {
    AtomicInteger longGreedy = new AtomicInteger();
    try (TamperingProxy proxy =
        new TamperingProxy(
            server.uri(),
            (request, others) -> {
              boolean counts =
                  request.getDouble("temperature") == 0 && request.encode().length() > 5_000;
              if (longGreedy.addAndGet(counts ? 1 : 0) > 8) {
                request.put("max_tokens", 0);
              }
            })) {
      Cli run = probe("--url", proxy.uri());

      assertThat(run.code()).isEqualTo(3);
      assertThat(run.out()).contains("requests failed: HTTP 400");
    }
  }

  @Test
  void saysWhyWhenNobodyAnswers() {
    Cli refused = probe("--url", "http://127.0.0.1:" + Ports.free());
    try (SimulatedLlm slow = new SimulatedLlm("slow", 1, Duration.ofHours(1))) {
      Cli late = probe("--url", slow.uri(), "--time-limit", "300ms");

      assertThat(List.of(refused.code(), late.code())).containsOnly(3);
      assertThat(refused.out()).contains("Connection refused");
      assertThat(late.out()).contains("time ran out");
    }
  }

  @Test
  void refusesBadUsageBeforeSendingAnything() {
    String url = server.uri().toString();

    assertThat(probe().err()).contains("either --url or --sagemaker-endpoint");
    assertThat(probe("--url", "localhost").err()).contains("--url must be an http");
    assertThat(probe("--url", url, "--concurrency", 1).err()).contains("from 2 to 256 (got 1)");
    Cli leakedKey = probe("--url", url, "--api-key-env", "sk-secret");
    assertThat(leakedKey.code()).isEqualTo(2);
    assertThat(leakedKey.err()).contains("is not set").doesNotContain("sk-secret");
  }

  @Test
  void probesASageMakerEndpointThroughTheSdk() {
    Set<String> variants = ConcurrentHashMap.newKeySet();

    Cli run =
        probeSageMaker(
            call -> {
              variants.add(call.headers().get("X-Amzn-SageMaker-Target-Variant"));
              if (call.body().contains("repeat_penalty")) {
                return new LoopbackAws.Reply(
                    424, "{\"__type\":\"ModelError\",\"OriginalStatusCode\":400}");
              }
              return new LoopbackAws.Reply(200, generate(call).toString());
            });

    assertThat(run.code()).as(run.out()).isZero();
    assertThat(run.out()).contains("SageMaker endpoint chat in eu-west-1").doesNotContain("failed");
    assertThat(variants).containsExactly("blue");
  }

  @Test
  void doesNotPassAServerWhoseListsOnlyRepeatTheEmittedToken() {
    Cli run =
        probeSageMaker(
            call -> {
              JsonNode reply = generate(call);
              for (JsonNode token : reply.at("/choices/0/logprobs/content")) {
                ((ObjectNode) token)
                    .putArray("top_logprobs")
                    .addObject()
                    .set("logprob", token.get("logprob"));
              }
              return new LoopbackAws.Reply(200, reply.toString());
            });

    assertThat(run.code()).as(run.out()).isEqualTo(3);
    assertThat(run.out())
        .contains("A list of one alternative is blind", "unverifiable (blind_list)", "INCONCLUSIVE")
        .doesNotContain("defaults:");
  }

  @Test
  void theCanaryPublishesRoundAfterRound() {
    String yaml =
        "deployments: [{name: chat, canary: {url: '%s', every: 10ms, requests: 4, prompt_tokens: 50}}]\n";
    try (Pipeline pipeline = Pipeline.start(yaml.formatted(server.uri()), Role.POLL)) {
      eventually(
          () ->
              assertThat(
                      pipeline
                          .services()
                          .meters()
                          .get("fleetwatch.canary.runs")
                          .tag("verdict", "pass")
                          .counter()
                          .count())
                  .isGreaterThan(1));

      eventually(
          () ->
              assertThat(pipeline.all(Topics.TOKENS))
                  .allMatch(
                      batch ->
                          batch.getOrigin() == Origin.PROBE && batch.getDeployment().equals("chat"))
                  .allMatch(batch -> server.uri().getAuthority().equals(batch.getReplica()))
                  .extracting(TokenBatch::getQuiet)
                  .contains(true, false));
    }
  }

  private JsonNode generate(LoopbackAws.Call call) {
    return Http.post(server.uri() + "/v1/chat/completions", call.body()).json();
  }

  private static Cli probeSageMaker(Function<LoopbackAws.Call, LoopbackAws.Reply> endpoint) {
    Vertx vertx = Vertx.vertx();
    try (LoopbackAws aws = new LoopbackAws(vertx, endpoint)) {
      Path config =
          Scratch.file(
              "fleetwatch.yaml",
              "aws: {region: eu-west-1, access_key_id: a, secret_access_key: b, endpoint: '%s'}"
                  .formatted(aws.endpoint()));
      return probe("--config", config, "--sagemaker-endpoint", "chat", "--variant", "blue");
    } finally {
      vertx.close().await();
    }
  }

  private static Cli probe(Object... options) {
    Stream<Object> common =
        Stream.of("probe", "--quiet-requests", 2, "--requests", 8, "--waves", 2, "--seed", 1);
    return Cli.run(Stream.concat(common, Stream.of(options)).toArray());
  }
}
