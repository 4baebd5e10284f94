package io.fleetwatch.app.web.page;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** From the sources through the topologies to the overview, which must not be green when blind. */
class BlindSpotsTest {
  private static final String LEAK =
      """
      {"id": "a", "deployment": "leaky", "request": {"temperature": 0}, "response": {"choices": [{"index": 0, "logprobs": {"content": [
        {"token": "\\ufffd", "bytes": [226, 128], "logprob": -2.9, "top_logprobs": [{"token": "%s", "logprob": -0.3}, {"token": "b", "logprob": -1.9}]}]}}]}}
      """
          .formatted("x".repeat(200));

  @AutoClose private final Browser browser = new Browser();

  @Test
  void whatCanNotBeJudgedIsNamedWithItsRemedy() throws IOException {
    HttpServer server = serverWithoutLogprobs();
    String tap = "127.0.0.1:" + Ports.free();
    String nowhere = "127.0.0.1:" + Ports.free();
    String yaml =
        """
        deployments:
          - {name: chat, tap: {listen: "%s", upstream: "http://127.0.0.1:%d"}}
          - {name: unused}
        fleets:
          - {resource: broken, prometheus: {url: "http://%s", desired: a, ready: b}}
        """
            .formatted(tap, server.getAddress().getPort(), nowhere);
    try (Pipeline unjudged = Pipeline.start(yaml, Role.WEB, Role.TAP)) {
      assertThat(unjudged.post("/api/v1/exchanges", LEAK).status()).isEqualTo(202);
      browser.open(unjudged.url("/"), 1280);
      browser.awaitText(".verdict.warn h1", "Findings are behind");
      browser.awaitText("#live", "Behind");
      browser.awaitText(".reasons li", "broken is configured, and has never been polled");

      try (Pipeline all = unjudged.restart(Role.WEB, Role.TAP, Role.STREAMS, Role.POLL)) {
        for (int i = 0; i < 3; i++) {
          assertThat(
                  Http.post("http://" + tap + "/v1/chat/completions", "{\"messages\": []}")
                      .status())
              .isEqualTo(200);
        }
        all.post(
            "/api/v1/capacity",
            "{\"time\": \"%s\", \"resource\": \"bare\", \"desired\": 2, \"current\": 2}"
                .formatted(Instant.now()));
        browser.open(all.url("/"), 1280);

        browser.awaitText(".reasons li", "broken has never been polled. The poller says: ");
        browser.awaitText(".reasons li", nowhere);
        browser.awaitText(".alerts a", "broken has never been polled");
        browser.awaitText(
            ".reasons li", "bare can’t be judged: it has no load threshold and no SLO");
        browser.awaitText(".reasons li", "unused is configured, and no token of it has arrived");
        browser.awaitText(
            ".reasons li",
            "chat has 0% of its latest tokens judged: 300 were sampled, and came without logprobsInstall fleetwatch-vllm");
        browser.awaitText("#live", "Live");

        browser.open(all.url("/#/deployments/leaky"), 1280);
        browser.awaitText(".token.emitted", "0xE20x80");
        browser.awaitText(".token.best", "xxxcut");
        assertThat(browser.complaints()).isEmpty();
      }
    } finally {
      server.stop(0);
    }
  }

  private static HttpServer serverWithoutLogprobs() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    byte[] reply =
        """
        {"choices": [{"index": 0, "message": {"content": "Hello"}}], "usage": {"completion_tokens": 100}}
        """
            .getBytes(StandardCharsets.UTF_8);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
          }
        });
    server.start();
    return server;
  }
}
