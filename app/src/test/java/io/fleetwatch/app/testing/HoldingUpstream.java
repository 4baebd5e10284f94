package io.fleetwatch.app.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A model server that streams two clean tokens, and can be told to pause between them. */
final class HoldingUpstream implements AutoCloseable {
  /** Names the reply. A request without it is answered with no pause. */
  static final String HOLD = "X-Hold";

  private static final String CHUNK =
      """
      data: {"id":"%1$s","object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":{"content":"%2$s"},\
      "logprobs":{"content":[{"token":"%2$s","logprob":-0.1,"top_logprobs":[{"token":"%2$s","logprob":-0.1},\
      {"token":"z","logprob":-3}]}]},"finish_reason":%3$s}]}

      """;

  private final Map<String, CompletableFuture<Void>> releases = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  HoldingUpstream() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  static String head(String id) {
    return CHUNK.formatted(id, "a", "null");
  }

  static String tail(String id) {
    return CHUNK.formatted(id, "b", "\"stop\"") + "data: [DONE]\n\n";
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  void release(String id) {
    released(id).complete(null);
  }

  @Override
  public void close() {
    releases.keySet().forEach(this::release);
    server.stop(0);
    threads.shutdownNow();
  }

  private CompletableFuture<Void> released(String id) {
    return releases.computeIfAbsent(id, key -> new CompletableFuture<>());
  }

  private void answer(HttpExchange exchange) throws IOException {
    String held = exchange.getRequestHeaders().getFirst(HOLD);
    String id = held == null ? UUID.randomUUID().toString() : held;
    exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
    exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
    exchange.sendResponseHeaders(200, 0);
    try (OutputStream reply = exchange.getResponseBody()) {
      reply.write(head(id).getBytes(UTF_8));
      reply.flush();
      if (held != null) {
        released(id).join();
      }
      reply.write(tail(id).getBytes(UTF_8));
    }
  }
}
