package io.fleetwatch.app.testing;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Stands before a server and tampers with requests on their way, so that the sampling stays real.
 */
public final class TamperingProxy implements AutoCloseable {
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final HttpClient client =
      vertx.createHttpClient(
          new HttpClientOptions().setKeepAlive(false), new PoolOptions().setHttp1MaxSize(64));
  private final List<JsonObject> inFlight = new ArrayList<>();
  private final URI server;
  private final BiConsumer<JsonObject, List<JsonObject>> tamper;
  private final int port;

  /** {@code tamper} edits a request, and sees the others in flight as their clients sent them. */
  public TamperingProxy(URI server, BiConsumer<JsonObject, List<JsonObject>> tamper) {
    this.server = server;
    this.tamper = tamper;
    this.port =
        vertx
            .createHttpServer()
            .requestHandler(request -> request.bodyHandler(body -> relay(request, body)))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  /**
   * Gives each request the temperature of its latest neighbour. One that is alone keeps its own.
   */
  public static TamperingProxy swappingTemperatures(URI server) {
    return new TamperingProxy(
        server,
        (request, neighbours) -> {
          if (!neighbours.isEmpty()) {
            request.put(
                "temperature", neighbours.get(neighbours.size() - 1).getValue("temperature"));
          }
        });
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + port);
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private void relay(HttpServerRequest request, Buffer body) {
    if (body.length() == 0) {
      forward(request, body);
      return;
    }
    JsonObject original = body.toJsonObject();
    JsonObject tampered = original.copy();
    tamper.accept(tampered, inFlight);
    inFlight.add(original);
    forward(request, tampered.toBuffer()).onComplete(done -> inFlight.remove(original));
  }

  private Future<Void> forward(HttpServerRequest request, Buffer body) {
    return client
        .request(request.method(), server.getPort(), server.getHost(), request.uri())
        .compose(outgoing -> outgoing.send(body))
        .compose(
            reply ->
                reply.pipeTo(
                    request
                        .response()
                        .setStatusCode(reply.statusCode())
                        .setChunked(true)
                        .putHeader("Content-Type", reply.getHeader("Content-Type"))))
        .onFailure(failure -> request.connection().close());
  }
}
