package io.fleetwatch.producers.tap;

import static io.fleetwatch.producers.tap.Rig.GREEDY;
import static io.fleetwatch.producers.tap.Rig.OK;
import static io.fleetwatch.producers.tap.Rig.POST;
import static io.fleetwatch.producers.tap.Rig.event;
import static io.fleetwatch.producers.tap.Rig.eventually;
import static io.fleetwatch.producers.tap.Rig.logprobs;
import static io.fleetwatch.producers.tap.Rig.reply;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.producers.tap.TapSettings.InjectLogprobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InjectionTest {
  private static final String SILENT = "{\"messages\":[],\"temperature\":0}";
  private static final String ASKING =
      "{\"messages\":[],\"temperature\":0,\"logprobs\":true,\"top_logprobs\":5,\"return_token_ids\":true}";
  private static final String CLOSE = "\r\nConnection: close";

  @RegisterExtension final Rig rig = new Rig();
  @TempDir Path folder;

  @Test
  void asksForLogprobsAndKeepsThemFromTheClient() throws IOException {
    start(Engine.VLLM, 1, 8);
    String rest = "\"messages\":[], \"temperature\":0.0, \"seed\":18446744073709551615";

    Peer client =
        rig.client()
            .sendWhole(POST + "\r\nAccept-Encoding: gzip", "{\"logprobs\":false," + rest + "}\n");
    Peer server = rig.server();
    String head = server.head();

    assertThat(head).doesNotContain("gzip");
    assertThat(server.bodyAfter(head))
        .isEqualTo("{" + rest + ",\"logprobs\":true,\"top_logprobs\":5,\"return_token_ids\":true}");
    server.sendWhole(OK, reply(logprobs(-0.5)));
    assertThat(client.body()).isEqualTo(reply("null"));
    eventually(() -> rig.tokens() == 1);
  }

  @Test
  void stripsAStreamChunkByChunkInItsEnginesWay() throws IOException {
    start(Engine.LLAMACPP, 1, 8);
    Peer client =
        rig.client()
            .send(POST + "\r\nTransfer-Encoding: chunked\r\n\r\n")
            .sendChunk(SILENT)
            .sendChunk("");

    rig.asked().beginStream().sendChunk(event(-2));

    client.head();
    assertThat(client.chunk())
        .isEqualTo("data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"a\"}}]}\n\n");
    eventually(() -> rig.tokens() == 1);
  }

  @Test
  void speaksCompletionsAndOllama() throws IOException {
    start(Engine.OPENAI, 1, 8);

    assertThat(forwarded("/v1/completions", "{\"prompt\":\"a\",\"temperature\":0}"))
        .endsWith("0,\"logprobs\":5}");
    Peer client =
        rig.client()
            .sendWhole(
                "POST /api/generate HTTP/1.1\r\nHost: tap",
                "{\"prompt\":\"a\",\"options\":{\"temperature\":0,\"repeat_penalty\":1}}");
    Peer server = rig.server();
    assertThat(server.body()).endsWith("},\"logprobs\":true,\"top_logprobs\":5}");
    server.sendWhole(OK, "{\"response\":\"a\",\"done\":true,\"logprobs\":[{\"logprob\":-1}]}");
    assertThat(client.body()).isEqualTo("{\"response\":\"a\",\"done\":true}");
  }

  @Test
  void leavesAloneWhatItCouldNotUseOrWouldBreak() throws IOException {
    start(Engine.LLAMACPP, 1, 8);

    for (String chat :
        new String[] {
          GREEDY,
          "{\"messages\":[],\"temperature\":1}",
          "{\"messages\":[],\"temperature\":0,\"echo\":true}",
          "{\"messages\":[],\"temperature\":0,\"presence_penalty\":1}",
          "{\"messages\":[],\"temperature\":0,\"stream\":true,\"tools\":[{}]}",
          "{\"messages\":[],\"temperature\":0"
        }) {
      assertThat(forwarded("/v1/chat/completions", chat)).isEqualTo(chat);
    }
    String bare = "{\"prompt\":\"a\",\"temperature\":0}";
    assertThat(forwarded("/completions", bare)).isEqualTo(bare);
    rig.client().sendWhole(POST + "\r\nContent-Digest: sha-256=:x:", SILENT);
    assertThat(rig.server().body()).isEqualTo(SILENT);
  }

  @Test
  void aFractionOfZeroAsksForNothing() throws IOException {
    start(Engine.VLLM, 0, 8);

    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(SILENT);
  }

  @Test
  void aBodyTooLargeToHoldGoesAsItCame() throws Exception {
    start(Engine.VLLM, 1, 8);
    String large = SILENT + " ".repeat(Observer.MAX_REQUEST + (1 << 20));
    Peer client = rig.client();

    new Thread(new FutureTask<>(() -> client.sendWhole(POST, large))).start();

    assertThat(rig.server().body().equals(large)).isTrue();
  }

  @Test
  void retriesWithoutAfterARefusalAndRestsAfterFive() throws IOException {
    start(Engine.VLLM, 1, 1);

    for (int i = 0; i < 5; i++) {
      Peer client = rig.client().sendWhole(POST, SILENT);
      Peer refusing = rig.server();
      assertThat(refusing.body()).isEqualTo(ASKING);
      refusing.sendWhole("HTTP/1.1 400 Bad Request" + CLOSE, "no logprobs here");
      Peer serving = rig.server();
      assertThat(serving.body()).isEqualTo(SILENT);
      serving.sendWhole(OK + CLOSE, reply("7"));
      assertThat(client.body()).isEqualTo(reply("7"));
    }

    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(SILENT);
    assertThat(rig.count("injections", "outcome", "retried_without")).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"500 Internal Server Error", "400 Bad Request"})
  void everyRequestIsServedThoughLogprobsMakeTheServerFail(String status) throws IOException {
    start(Engine.VLLM, 1, 1);

    for (int i = 0; i < 5; i++) {
      Peer client = rig.client().sendWhole(POST, SILENT);
      rig.asked()
          .sendWhole(
              "HTTP/1.1 " + status + CLOSE, "Out of range float values are not JSON compliant");
      Peer serving = rig.server();
      assertThat(serving.body()).isEqualTo(SILENT);
      serving.sendWhole(OK + CLOSE, reply("null"));
      assertThat(client.body()).isEqualTo(reply("null"));
    }

    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(SILENT);
    assertThat(rig.count("injections", "outcome", "retried_without")).isEqualTo(5);
    assertThat(rig.count("injection.failures", "kind", "only_with_logprobs")).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"503 Service Unavailable, 5", "429 Too Many Requests, 0"})
  void aStrugglingServerGetsOnlyFiveRequestsTwice(String status, int failures) throws IOException {
    start(Engine.VLLM, 1, 1);

    for (int i = 0; i < 8; i++) {
      Peer client = rig.client().sendWhole(POST, SILENT);
      if (i < 5) {
        rig.asked().sendWhole("HTTP/1.1 " + status + CLOSE, "with logprobs");
      }
      rig.asked().sendWhole("HTTP/1.1 " + status + CLOSE, "as it came");
      assertThat(client.body()).isEqualTo("as it came");
    }

    assertThat(rig.count("injection.failures", "kind", "also_without")).isEqualTo(failures);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailureInMidStreamReachesTheClientAndMakesItRest(boolean announced) throws IOException {
    start(Engine.VLLM, 1, 1);
    String error = "data: {\"error\": {\"message\": \"boom\", \"code\": 500}}\n\n";
    Peer client = rig.client().sendWhole(POST, SILENT);
    Peer server = rig.asked().beginStream().sendChunk(event(-0.5));
    client.head();
    client.chunk();

    if (announced) {
      server.sendChunk(error).sendChunk("");
      assertThat(client.chunk()).isEqualTo(error);
    } else {
      server.close();
      assertThat(client.untilClosed()).isEmpty();
    }

    eventually(() -> rig.gauge("injection.enabled") == 0 && rig.tokens() == 1);
    assertThat(rig.count("injection.failures", "kind", "not_retried")).isEqualTo(1);
  }

  @Test
  void asksOnSampledRequestsOfAKnownTemperatureIfToldTo() throws IOException {
    start(Engine.VLLM, new InjectLogprobs(1, 8, folder.resolve("off"), true));

    assertThat(forwarded("/v1/completions", "{\"prompt\":\"a\",\"temperature\":0.7}"))
        .endsWith("0.7,\"logprobs\":5,\"return_token_ids\":true}");
    assertThat(forwarded("/v1/completions", "{\"prompt\":\"a\"}")).isEqualTo("{\"prompt\":\"a\"}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"repetition_penalty\":1.05",
        "\"presence_penalty\":1",
        "\"allowed_token_ids\":[7,8]",
        "\"logit_bias\":{\"7\":2}"
      })
  void asksVllmForTheRivalsIdsWhereASettingMustBeReplayed(String setting) throws IOException {
    start(Engine.VLLM, 1, 8);

    assertThat(forwarded("/v1/chat/completions", with(setting)))
        .endsWith("\"return_token_ids\":true,\"return_tokens_as_token_ids\":true}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"include_reasoning\":false", "\"logprob_token_ids\":[7]"})
  void doesNotAskWhereVllmWouldNotListTheBest(String setting) throws IOException {
    start(Engine.VLLM, 1, 8);

    assertThat(forwarded("/v1/chat/completions", with(setting))).isEqualTo(with(setting));
  }

  @ParameterizedTest
  @CsvSource({"true, [7]", "false, null"})
  void aClientGetsIdsOnlyIfItAsked(boolean asked, String ids) throws IOException {
    start(Engine.VLLM, 1, 8);
    String reply = "{\"choices\":[{\"logprobs\":%s,\"token_ids\":%s}],\"prompt_token_ids\":%2$s}";

    Peer client = rig.client().sendWhole(POST, with("\"return_token_ids\":" + asked));
    Peer server = rig.server();

    assertThat(server.body())
        .containsOnlyOnce("return_token_ids")
        .contains("\"return_token_ids\":true");
    server.sendWhole(OK, reply.formatted(logprobs(-0.5), "[7]"));
    assertThat(client.body()).isEqualTo(reply.formatted("null", ids));
  }

  @Test
  void dropsTheEventsThatVllmSendsOnlyForLogprobs() throws IOException {
    start(Engine.VLLM, 1, 8);
    String heldBack =
        "data: {\"choices\":[{\"index\":0,\"delta\":{},\"logprobs\":%s,\"finish_reason\":%s,\"token_ids\":%s}]}\n\n";
    String longEvent = ": " + "x".repeat(3000) + "\n\n";
    String stream =
        heldBack.formatted(logprobs(-0.5), "null", "[7]")
            + longEvent
            + heldBack.formatted(logprobs(-0.5), "null", "[8]")
            + heldBack.formatted(logprobs(-0.5), "\"stop\"", "[9]")
            + "data: [DONE]";

    Peer client = rig.client().sendWhole(POST, SILENT);
    Peer server = rig.asked().beginStream();
    for (int at = 0; at < stream.length(); at += 7) {
      server.sendChunk(stream.substring(at, Math.min(stream.length(), at + 7)));
    }
    server.sendChunk("");

    assertThat(client.body())
        .isEqualTo(longEvent + heldBack.formatted("null", "\"stop\"", "null") + "data: [DONE]");
    eventually(() -> rig.tokens() == 3);
  }

  @Test
  void aClientsOwnMistakesDoNotMakeItRest() throws IOException {
    start(Engine.VLLM, 1, 1);

    for (int i = 0; i < 5; i++) {
      Peer client = rig.client().sendWhole(POST, SILENT);
      rig.asked().sendWhole("HTTP/1.1 404 Not Found" + CLOSE, "first");
      rig.asked().sendWhole("HTTP/1.1 404 Not Found" + CLOSE, "second");
      assertThat(client.body()).isEqualTo("second");
    }

    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(ASKING);
  }

  @Test
  void keepsToItsCapAndFreesAPlaceWhenAClientLeaves() throws IOException {
    start(Engine.VLLM, 1, 1);
    Peer first = rig.client().sendWhole(POST, SILENT);
    Peer server = rig.server();
    assertThat(server.body()).isEqualTo(ASKING);

    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(SILENT);
    first.close();
    server.untilClosed();
    server.close();
    eventually(() -> rig.gauge("active.requests") == 0);

    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(ASKING);
  }

  @Test
  void theOffSwitchWorksBothWaysWithoutARestart() throws IOException {
    start(Engine.VLLM, 1, 8);

    Files.createFile(folder.resolve("off"));
    eventually(() -> rig.gauge("injection.enabled") == 0);
    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(SILENT);

    Files.delete(folder.resolve("off"));
    eventually(() -> rig.gauge("injection.enabled") == 1);
    assertThat(forwarded("/v1/chat/completions", SILENT)).isEqualTo(ASKING);
  }

  private static String with(String setting) {
    return SILENT.replace("}", "," + setting + "}");
  }

  private void start(Engine engine, double fraction, int cap) throws IOException {
    start(engine, new InjectLogprobs(fraction, cap, folder.resolve("off"), false));
  }

  private void start(Engine engine, InjectLogprobs injection) throws IOException {
    rig.profile = DeploymentProfile.of("chat", engine);
    rig.start(settings -> settings.with(injection));
  }

  /** The body that the upstream gets for this one. */
  private String forwarded(String path, String body) throws IOException {
    Peer client = rig.client().sendWhole("POST " + path + " HTTP/1.1\r\nHost: tap", body);
    Peer server = rig.server();
    String forwarded = server.body();
    server.sendWhole(OK + CLOSE, "{}");
    client.body();
    return forwarded;
  }
}
