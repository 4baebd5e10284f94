package io.fleetwatch.simulator.llm;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A bounded load of chat requests that ask for five alternatives. Every other request is greedy and
 * the rest are sampled; three in four are streamed.
 *
 * @param requests how many to send in all
 * @param concurrency how many are in flight at once
 * @param maxTokens how many tokens each asks for
 * @param temperature the sampled requests' temperature
 */
public record MixedTraffic(int requests, int concurrency, int maxTokens, double temperature) {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  /**
   * Sends the load and waits for it, for five minutes at most. An interrupt stops it.
   *
   * @param server an origin, such as a tap's or {@link SimulatedLlm#uri}
   * @return how many requests were answered in full with HTTP 200
   */
  public int sendTo(URI server) throws InterruptedException {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    AtomicInteger next = new AtomicInteger();
    AtomicInteger answered = new AtomicInteger();
    Callable<Boolean> user =
        () -> {
          for (int n = next.getAndIncrement(); n < requests; n = next.getAndIncrement()) {
            if (isAnswered(client, request(server, n))) {
              answered.incrementAndGet();
            }
          }
          return true;
        };
    ExecutorService users = Executors.newFixedThreadPool(concurrency);
    try {
      users.invokeAll(Collections.nCopies(concurrency, user), LIMIT.toSeconds(), TimeUnit.SECONDS);
    } finally {
      users.shutdownNow();
    }
    return answered.get();
  }

  private static boolean isAnswered(HttpClient client, HttpRequest request)
      throws InterruptedException {
    try {
      return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() == 200;
    } catch (IOException e) {
      return false;
    }
  }

  private HttpRequest request(URI server, int n) {
    JsonObject body =
        new JsonObject()
            .put("messages", List.of(JsonObject.of("role", "user", "content", "Tell story " + n)))
            .put("temperature", n % 2 == 0 ? 0 : temperature)
            .put("max_tokens", maxTokens)
            .put("seed", n)
            .put("stream", n / 2 % 4 != 0)
            .put("logprobs", true)
            .put("top_logprobs", 5);
    return HttpRequest.newBuilder(server.resolve("/v1/chat/completions"))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(body.encode()))
        .build();
  }
}
