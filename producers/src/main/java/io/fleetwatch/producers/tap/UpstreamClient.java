package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.tap.TapSettings.Upstream;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemTrustOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One event loop's connections to the upstream. Nothing in a request changes where they go. */
final class UpstreamClient {
  static final int MAX_HEAD = 64 * 1024;

  private static final Logger LOG = LoggerFactory.getLogger(UpstreamClient.class);
  private static final int MAX_CONNECTIONS = 16_384;
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

  /** Under the five seconds after which uvicorn and llama.cpp close an idle connection. */
  private static final int KEEP_ALIVE_SECONDS = 3;

  private final Upstream upstream;
  private final HttpClient client;

  private final Occasionally warning = new Occasionally();

  UpstreamClient(Vertx vertx, Upstream upstream) {
    this.upstream = upstream;
    HttpClientOptions options =
        new HttpClientOptions()
            .setDefaultHost(upstream.origin().getHost().replaceAll("[\\[\\]]", ""))
            .setDefaultPort(upstream.port())
            .setSsl(upstream.tls())
            .setConnectTimeout(CONNECT_TIMEOUT_MILLIS)
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
            .setTcpKeepAlive(true)
            .setMaxHeaderSize(MAX_HEAD);
    if (upstream.caFile() != null) {
      options.setTrustOptions(new PemTrustOptions().addCertPath(upstream.caFile().toString()));
    }
    client =
        vertx
            .httpClientBuilder()
            .with(options)
            .with(new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS))
            .withConnectHandler(UpstreamClient::expectResets)
            .build();
  }

  /** Peers reset connections all day. The request concerned hears of it, and the log needn't. */
  static void expectResets(HttpConnection connection) {
    connection.exceptionHandler(cause -> LOG.debug("A connection failed", cause));
  }

  /** A request like the client's, with its head filled in but not yet sent. */
  Future<HttpClientRequest> open(HttpServerRequest request) {
    return client
        .request(new RequestOptions().setMethod(request.method()).setURI(target(request)))
        .map(
            outgoing -> {
              Headers.copy(request.headers(), outgoing.headers());
              if (!upstream.preserveHost()) {
                outgoing.putHeader("Host", upstream.origin().getRawAuthority());
              }
              // The response's future reports the same failures.
              return outgoing.exceptionHandler(failure -> {});
            });
  }

  /** Answers in the upstream's place, in the shape that OpenAI's clients show to their users. */
  void badGateway(HttpServerResponse response, Throwable cause) {
    if (warning.isDue()) {
      LOG.warn(
          "The tap's upstream did not answer: upstream={} cause={}",
          upstream.origin(),
          cause.toString());
    }
    JsonObject error =
        JsonObject.of(
            "message",
            "The server behind the Fleetwatch tap did not answer",
            "type",
            "bad_gateway");
    response
        .setStatusCode(502)
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
        .end(JsonObject.of("error", error).encode());
  }

  /** A request for an absolute URL keeps only its path and query. */
  private static String target(HttpServerRequest request) {
    if (request.uri().startsWith("/") || request.uri().equals("*")) {
      return request.uri();
    }
    return request.path() + (request.query() == null ? "" : "?" + request.query());
  }
}
