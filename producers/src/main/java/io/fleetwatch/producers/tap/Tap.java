package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A running tap. It needs neither Kafka nor its upstream in order to start. */
public final class Tap implements AutoCloseable {
  private final TapSettings settings;
  private final Vertx vertx;
  private final Observer observer;
  private final @Nullable Injector injector;
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();
  private int port;
  private boolean closed;

  private Tap(
      DeploymentProfile profile,
      TapSettings settings,
      EventSink sink,
      MeterRegistry meters,
      Clock clock) {
    this.settings = settings;
    TapMetrics metrics = new TapMetrics(meters, profile.name());
    vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(settings.threads())
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    observer = new Observer(profile, settings.replicas(), sink, metrics, clock);
    injector =
        settings.injection() == null
            ? null
            : new Injector(settings.injection(), profile, metrics, clock);
  }

  /**
   * Returns once the tap accepts connections.
   *
   * @throws IOException if it cannot listen at its address
   */
  public static Tap start(
      DeploymentProfile profile,
      TapSettings settings,
      EventSink sink,
      MeterRegistry meters,
      Clock clock)
      throws IOException {
    Tap tap = new Tap(profile, settings, sink, meters, clock);
    try {
      tap.listen();
      return tap;
    } catch (IOException e) {
      tap.close();
      throw e;
    }
  }

  public int port() {
    return port;
  }

  /** Stops accepting, lets requests in flight finish within the drain time, and publishes them. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      Future.join(servers.stream().map(server -> server.shutdown(settings.drain())).toList())
          .await();
    } finally {
      vertx.close().await();
      observer.close();
    }
  }

  private void listen() throws IOException {
    InetSocketAddress address = settings.listen();
    try {
      vertx
          .deployVerticle(Listener::new, new DeploymentOptions().setInstances(settings.threads()))
          .toCompletionStage()
          .toCompletableFuture()
          .get();
    } catch (ExecutionException e) {
      throw new IOException(
          "The tap cannot listen on %s:%s: %s"
              .formatted(address.getHostString(), address.getPort(), e.getCause()),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("Interrupted while the tap was starting", e);
    }
    port = servers.get(0).actualPort();
    if (injector != null) {
      injector.watchOffSwitch(vertx);
    }
  }

  /** One event loop's share of the connections, on both sides. */
  private final class Listener extends VerticleBase {
    /** Vert.x shares one free port between servers that give the same negative number. */
    private static final int ANY_PORT = -1;

    @Override
    public Future<?> start() {
      UpstreamClient upstream = new UpstreamClient(vertx, settings.upstream());
      HttpServerOptions options =
          new HttpServerOptions()
              .setHttp2ClearTextEnabled(false)
              .setPerFrameWebSocketCompressionSupported(false)
              .setPerMessageWebSocketCompressionSupported(false)
              .setTcpKeepAlive(true)
              .setMaxInitialLineLength(UpstreamClient.MAX_HEAD)
              .setMaxHeaderSize(UpstreamClient.MAX_HEAD);
      InetSocketAddress address = settings.listen();
      return vertx
          .createHttpServer(options)
          .connectionHandler(
              connection -> {
                UpstreamClient.expectResets(connection);
                ClientConnection.attachTo(connection);
              })
          .requestHandler(request -> handle(request, upstream))
          .listen(address.getPort() == 0 ? ANY_PORT : address.getPort(), address.getHostString())
          .onSuccess(servers::add);
    }

    private void handle(HttpServerRequest request, UpstreamClient upstream) {
      ClientConnection.Turn turn = ClientConnection.nextTurn(request.connection());
      if (request.method().equals(HttpMethod.CONNECT)) {
        request.response().setStatusCode(405).end();
      } else if (request.method().equals(HttpMethod.GET)
          && Headers.asksToUpgrade(request.headers())) {
        new Tunnel(context, request, upstream, observer).start();
      } else {
        new Relay(context, request, turn, upstream, observer, injector).start();
      }
    }
  }
}
