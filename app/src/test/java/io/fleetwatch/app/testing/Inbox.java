package io.fleetwatch.app.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.testing.Http;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;

/** A receiver on loopback that keeps every request, and answers as it is told. */
public final class Inbox implements AutoCloseable {
  /** As a status: take the request, and never answer. */
  public static final int SILENCE = 0;

  public record Request(String path, Headers headers, String body, int status, long nanos) {
    public JsonNode json() {
      return Http.parse(body);
    }
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private volatile ToIntFunction<String> status = body -> 200;

  public Inbox() {
    this(0);
  }

  public Inbox(int port) {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::take);
    server.setExecutor(threads);
    server.start();
  }

  public Inbox answering(ToIntFunction<String> statusForBody) {
    status = statusForBody;
    return this;
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook/s3cr3t-path";
  }

  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** A webhook's accepted messages, each as "deployment state severity". */
  public List<String> heard() {
    return requests.stream()
        .filter(request -> request.status() == 200)
        .map(Request::json)
        .map(
            json ->
                String.join(
                    " ",
                    json.at("/labels/deployment").asText(),
                    json.path("state").asText(),
                    json.path("severity").asText()))
        .toList();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void take(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    String path = exchange.getRequestURI().toString();
    int code = status.applyAsInt(body);
    requests.add(new Request(path, exchange.getRequestHeaders(), body, code, System.nanoTime()));
    if (code == SILENCE) {
      return;
    }
    if (code == 429) {
      exchange.getResponseHeaders().add("Retry-After", "2");
    }
    byte[] reply = (code == 200 ? "ok" : "Cannot POST " + path).getBytes(UTF_8);
    exchange.sendResponseHeaders(code, reply.length);
    exchange.getResponseBody().write(reply);
    exchange.close();
  }
}
