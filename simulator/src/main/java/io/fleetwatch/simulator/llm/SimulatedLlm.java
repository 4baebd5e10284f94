package io.fleetwatch.simulator.llm;

import static io.fleetwatch.simulator.llm.RowSettings.number;

import io.fleetwatch.simulator.llm.LlmQuirks.Fault;
import io.fleetwatch.simulator.llm.SimulatedBatch.Row;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A batching LLM server on a free loopback port, with OpenAI's chat and completions routes, raw
 * logprobs and a real sampler. Each step gives every request in flight one token. While it leaks,
 * each request is sampled at the temperature of the next row in the batch, so a request that is
 * alone is still served correctly.
 */
public final class SimulatedLlm implements AutoCloseable {
  private static final int MAX_TOKENS = 100_000;
  private static final int MAX_ALTERNATIVES = 20;

  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final String name;
  private final LlmQuirks quirks;
  private final SplittableRandom seeds;
  private final Duration step;
  private final List<SimulatedBatch> ranks = new ArrayList<>();
  private final int port;
  private long served;
  private volatile boolean leaking;

  /**
   * Starts a healthy server.
   *
   * @param name the model's name in replies
   * @param seed fixes the model, and the draws of requests that bring no seed
   * @param step the time between tokens; zero is as fast as the clients read
   */
  public SimulatedLlm(String name, long seed, Duration step) {
    this(name, seed, step, new LlmQuirks());
  }

  public SimulatedLlm(String name, long seed, Duration step, LlmQuirks quirks) {
    this.name = name;
    this.quirks = quirks;
    this.seeds = new SplittableRandom(seed);
    this.step = step;
    SimulatedModel model = new SimulatedModel(seed, quirks);
    for (int rank = 1; rank <= quirks.ranks; rank++) {
      Fault fault = rank == quirks.ranks ? quirks.fault : Fault.NONE;
      ranks.add(new SimulatedBatch(model, quirks.stepBudget, fault));
    }
    this.port =
        vertx
            .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
            .requestHandler(this::route)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  /** The server's origin, without a path. */
  public URI uri() {
    return URI.create("http://127.0.0.1:" + port);
  }

  /** Starts or stops leaking temperatures between neighbours, from the next token on. */
  public void leak(boolean on) {
    leaking = on;
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void route(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    if (quirks.replica != null) {
      response.putHeader("X-Replica", quirks.replica);
    }
    switch (request.method() + " " + request.path()) {
      case "GET /v1/models" ->
          json(
              response,
              JsonObject.of("data", List.of(JsonObject.of("id", name, "owned_by", quirks.owner))));
      case "POST /v1/chat/completions" -> receive(request, true);
      case "POST /v1/completions" -> receive(request, false);
      default -> refuse(response, 404, "No such route");
    }
  }

  private void receive(HttpServerRequest request, boolean chat) {
    request.bodyHandler(
        body -> {
          try {
            JsonObject fields =
                new JsonObject(new HashMap<>(quirks.defaults)).mergeIn(body.toJsonObject());
            quirks.ignored.forEach(fields::remove);
            admit(fields, chat, request.response(), rankOf(request));
          } catch (DecodeException | ClassCastException | IllegalArgumentException e) {
            refuse(request.response(), 400, String.valueOf(e.getMessage()));
          }
        });
  }

  private SimulatedBatch rankOf(HttpServerRequest request) {
    String pinned = request.getHeader("X-data-parallel-rank");
    int rank = pinned == null ? (int) (served % ranks.size()) : Integer.parseInt(pinned);
    if (rank < 0 || rank >= ranks.size()) {
      throw new IllegalArgumentException("There is no rank " + rank);
    }
    return ranks.get(rank);
  }

  private void admit(
      JsonObject request, boolean chat, HttpServerResponse response, SimulatedBatch batch) {
    Object logprobs = request.getValue("logprobs");
    Integer alternatives =
        logprobs == null || logprobs.equals(false)
            ? null
            : within(request, chat ? "top_logprobs" : "logprobs", 0, 0, MAX_ALTERNATIVES);
    SimulatedReply.Shape shape =
        new SimulatedReply.Shape(
            chat,
            Boolean.TRUE.equals(request.getValue("stream")),
            Boolean.TRUE.equals(request.getValue("return_tokens_as_token_ids")),
            alternatives);
    Row row =
        new Row(
            new SimulatedReply(response, "sim-" + ++served, name, quirks.fingerprint, shape),
            RowSettings.of(request),
            quirks.template + request.getValue(chat ? "messages" : "prompt"),
            within(request, "max_tokens", 16, 1, MAX_TOKENS),
            number(request, "seed", seeds.nextLong()).longValue());
    if (row.length() > quirks.context) {
      throw new IllegalArgumentException("The context holds " + quirks.context + " tokens");
    }
    boolean idle = batch.isEmpty();
    batch.add(row);
    if (idle) {
      step(batch, true);
    }
  }

  /** Requests that come while a step computes wait for the next one. */
  private void step(SimulatedBatch batch, boolean moving) {
    long millis = step.plus(quirks.prefillPerToken.multipliedBy(batch.schedule())).toMillis();
    if (batch.isEmpty()) {
      return;
    }
    if (millis == 0 && moving) {
      vertx.runOnContext(now -> step(batch, batch.sample(leaking)));
    } else {
      vertx.setTimer(Math.max(millis, 1), timer -> step(batch, batch.sample(leaking)));
    }
  }

  private static int within(JsonObject request, String field, int absent, int least, int most) {
    long value = number(request, field, absent).longValue();
    if (value < least || value > most) {
      throw new IllegalArgumentException(field + " must be from " + least + " to " + most);
    }
    return (int) value;
  }

  private static void refuse(HttpServerResponse response, int status, String message) {
    json(response.setStatusCode(status), JsonObject.of("error", JsonObject.of("message", message)));
  }

  private static void json(HttpServerResponse response, JsonObject body) {
    response.setChunked(false).putHeader("Content-Type", "application/json").end(body.encode());
  }
}
