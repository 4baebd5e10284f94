package io.fleetwatch.app.web;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.HttpConfig;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.URI;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The HTTP server. Parts add their routes to it as they start, and every route is behind its guard.
 */
public final class Api implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Api.class);

  private static final String MEMORY = "memory";

  private final HttpConfig config;
  private final Guard guard;
  private final Router router;
  private final HttpServer server;
  private final URI url;

  private volatile boolean starting = true;

  public Api(Vertx vertx, HttpConfig config, ListenAddress address) {
    if (!config.mayListenOn(address)) {
      throw new UserError(
          "Refusing to listen on "
              + address
              + " with no token. Set http.token, or set http.allow_unauthenticated: true if the network is the guard.");
    }
    this.config = config;

    this.router = Router.router(vertx);
    this.guard = new Guard(config);
    router.route().handler(guard).failureHandler(Api::failed);
    router.errorHandler(
        404,
        request ->
            (starting
                    ? Reply.error(503, "Fleetwatch is still starting; see /readyz.")
                    : Reply.error(404, "There is no such route."))
                .sendTo(request));
    router.errorHandler(
        405,
        request ->
            Reply.error(405, "This route does not take " + request.request().method() + ".")
                .sendTo(request));
    router.errorHandler(400, request -> Reply.error(400, "The URL is malformed.").sendTo(request));
    try {
      this.server =
          vertx
              .createHttpServer(options(config))
              .requestHandler(router)
              .listen(address.port(), address.host())
              .await();
    } catch (Exception e) {
      throw new UserError("Can't listen on " + address + ": " + Failures.describe(e), e);
    }
    String host = address.host().matches("0\\.0\\.0\\.0|::") ? "127.0.0.1" : address.host();
    this.url =
        URI.create(
            (config.tls().isPresent() ? "https://" : "http://")
                + new ListenAddress(host, server.actualPort()));
  }

  /** Where it listens, with no trailing slash. */
  public URI url() {
    return url;
  }

  /** Where people reach it, with no trailing slash. */
  public URI publicUrl() {
    return config.publicUrl().orElse(url);
  }

  /** For routes that don't answer in JSON. */
  public Router router() {
    return router;
  }

  /** The handler runs on a worker thread, and may block or throw {@link ApiError}. */
  public void get(String path, Function<RoutingContext, Reply> handler) {
    router.get(path).blockingHandler(request -> handler.apply(request).sendTo(request), false);
  }

  /** The same, with the body's bytes whatever its content type, once they are within the limit. */
  public void post(String path, BiFunction<RoutingContext, byte[], Reply> handler) {
    router
        .post(path)
        .handler(
            request ->
                new PostedBody(
                        request,
                        config.maxBodyBytes(),
                        HeapShares.UPLOADS,
                        (body, memory) -> handler.apply(request.put(MEMORY, memory), body))
                    .collect());
  }

  /**
   * What a POST's handler charges for all that it makes of the body. It ends with the handler. An
   * {@link OverBudgetException} becomes 503, or 413 if the body could never fit.
   */
  public static Lease memory(RoutingContext post) {
    return Objects.requireNonNull(post.<Lease>get(MEMORY));
  }

  /** For an open route that tells more to a caller who could also read the findings. */
  public boolean mayReadData(RoutingContext request) {
    return guard.mayReadData(request);
  }

  /** Every part has added its routes, so a missing one is now a 404. */
  public void started() {
    starting = false;
  }

  /** Lets requests in flight finish. */
  @Override
  public void close() {
    server.shutdown(10, TimeUnit.SECONDS).await();
  }

  private static void failed(RoutingContext request) {
    if (request.failure() instanceof ApiError error) {
      error.reply().sendTo(request);
    } else if (request.failure() instanceof OverBudgetException full && full.fitsAlone()) {
      request.response().putHeader("Retry-After", "1");
      Reply.error(503, "Too many uploads are in progress. Try again shortly.").sendTo(request);
    } else if (request.failure() instanceof OverBudgetException full) {
      Reply.error(413, "The body is too large: " + full.getMessage() + ", or send it in parts.")
          .sendTo(request);
    } else if (request.statusCode() >= 400 && request.statusCode() < 500) {
      Reply.error(request.statusCode(), "The request is malformed.").sendTo(request);
    } else {
      LOG.error("A request failed: path={}", request.normalizedPath(), request.failure());
      Reply.error(500, "Fleetwatch failed on this request; its log has the cause.").sendTo(request);
    }
  }

  private static HttpServerOptions options(HttpConfig config) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setCompressionSupported(true)
            .setHttp2ClearTextEnabled(false)
            .setIdleTimeout(120);
    config
        .tls()
        .ifPresent(
            tls ->
                options
                    .setSsl(true)
                    .setKeyCertOptions(
                        new PemKeyCertOptions()
                            .setCertPath(tls.certificate().toString())
                            .setKeyPath(tls.key().toString())));
    return options;
  }
}
