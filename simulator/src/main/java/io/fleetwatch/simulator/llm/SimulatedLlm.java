package io.fleetwatch.simulator.llm;

import io.fleetwatch.simulator.llm.SimulatedModel.Candidate;
import io.fleetwatch.simulator.llm.SimulatedModel.Settings;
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

  /** One request in the batch. */
  private static final class Row {
    final SimulatedReply reply;
    final Settings settings;
    final SplittableRandom random;
    final int promptTokens;
    final int maxTokens;
    int previous;

    Row(SimulatedReply reply, JsonObject request, String prompt, SplittableRandom random) {
      this.reply = reply;
      this.random = random;
      settings =
          new Settings(
              number(request, "temperature", 1).doubleValue(),
              number(request, "top_k", 0).intValue(),
              number(request, "top_p", 1).doubleValue(),
              number(request, "min_p", 0).doubleValue());
      promptTokens = prompt.split(" ", -1).length;
      maxTokens = within(request, "max_tokens", 16, 1, MAX_TOKENS);
      previous = Math.floorMod(prompt.hashCode(), SimulatedModel.WORDS.size());
    }
  }

  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final String name;
  private final SimulatedModel model;
  private final SplittableRandom seeds;
  private final long stepMillis;
  private final List<Row> batch = new ArrayList<>();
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
    this.name = name;
    this.model = new SimulatedModel(seed);
    this.seeds = new SplittableRandom(seed);
    this.stepMillis = step.toMillis();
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
    switch (request.method() + " " + request.path()) {
      case "GET /v1/models" ->
          json(response, JsonObject.of("data", List.of(JsonObject.of("id", name))));
      case "POST /v1/chat/completions" -> receive(request, true);
      case "POST /v1/completions" -> receive(request, false);
      default -> refuse(response, 404, "No such route");
    }
  }

  private void receive(HttpServerRequest request, boolean chat) {
    request.bodyHandler(
        body -> {
          try {
            admit(body.toJsonObject(), chat, request.response());
          } catch (DecodeException | ClassCastException | IllegalArgumentException e) {
            refuse(request.response(), 400, String.valueOf(e.getMessage()));
          }
        });
  }

  private void admit(JsonObject request, boolean chat, HttpServerResponse response) {
    Object logprobs = request.getValue("logprobs");
    Integer alternatives =
        logprobs == null || logprobs.equals(false)
            ? null
            : within(request, chat ? "top_logprobs" : "logprobs", 0, 0, MAX_ALTERNATIVES);
    boolean streamed = Boolean.TRUE.equals(request.getValue("stream"));
    SimulatedReply reply =
        new SimulatedReply(response, "sim-" + ++served, name, chat, streamed, alternatives);
    String prompt = String.valueOf(request.getValue(chat ? "messages" : "prompt"));
    long seed = number(request, "seed", seeds.nextLong()).longValue();
    batch.add(new Row(reply, request, prompt, new SplittableRandom(seed)));
    if (batch.size() == 1) {
      schedule(stepMillis);
    }
  }

  private void step() {
    batch.removeIf(row -> row.reply.abandoned());
    boolean moved = false;
    for (int i = 0; i < batch.size(); i++) {
      Row row = batch.get(i);
      if (!row.reply.congested()) {
        Row lender = leaking ? batch.get((i + 1) % batch.size()) : row;
        advance(row, row.settings.at(lender.settings.temperature()));
        moved = true;
      }
    }
    batch.removeIf(row -> row.reply.emitted() == row.maxTokens);
    if (!batch.isEmpty()) {
      schedule(moved ? stepMillis : Math.max(stepMillis, 1));
    }
  }

  private void advance(Row row, Settings settings) {
    List<Candidate> ranked = model.after(row.previous);
    int rank = model.sample(row.previous, settings, row.random);
    row.previous = ranked.get(rank).word();
    row.reply.emit(ranked, rank);
    if (row.reply.emitted() == row.maxTokens) {
      row.reply.end(row.promptTokens);
    }
  }

  private void schedule(long millis) {
    if (millis == 0) {
      vertx.runOnContext(now -> step());
    } else {
      vertx.setTimer(millis, timer -> step());
    }
  }

  private static Number number(JsonObject request, String field, Number absent) {
    Number value = request.getNumber(field);
    return value == null ? absent : value;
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
