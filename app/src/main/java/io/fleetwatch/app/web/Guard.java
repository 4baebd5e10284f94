package io.fleetwatch.app.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.config.HttpConfig;
import io.fleetwatch.app.config.ListenAddress;
import io.vertx.core.Handler;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.net.URI;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Decides who may ask. The page's own files and the health routes hold no data, and are open. */
final class Guard implements Handler<RoutingContext> {
  private final HttpConfig config;

  Guard(HttpConfig config) {
    this.config = config;
  }

  @Override
  public void handle(RoutingContext request) {
    request.response().putHeader("X-Content-Type-Options", "nosniff");
    String path = request.normalizedPath();
    boolean holdsData =
        (path.startsWith("/api") && !path.equals("/api/v1/openapi.json"))
            || path.startsWith("/metrics");
    if (SameSite.isCrossSiteWrite(request.request())) {
      Reply.error(403, "Another site's page may not write here.").sendTo(request);
    } else if (holdsData && !hasToken(request)) {
      request.response().putHeader("WWW-Authenticate", "Bearer");
      Reply.error(401, "Send the API's token as `Authorization: Bearer TOKEN`.").sendTo(request);
    } else if (holdsData && isRebound(request.request().authority())) {
      Reply.error(
              403,
              "Without a token, the API answers only to localhost and to the host in http.public_url.")
          .sendTo(request);
    } else {
      request.next();
    }
  }

  boolean mayReadData(RoutingContext request) {
    return hasToken(request) && !isRebound(request.request().authority());
  }

  private boolean hasToken(RoutingContext request) {
    String given = String.valueOf(request.request().getHeader("Authorization"));
    return config
        .token()
        .map(
            token ->
                given.regionMatches(true, 0, "Bearer ", 0, 7)
                    && MessageDigest.isEqual(
                        given.substring(7).strip().getBytes(UTF_8),
                        token.reveal().strip().getBytes(UTF_8)))
        .orElse(true);
  }

  /** A page can point its own name at 127.0.0.1, and is then same-origin with an open API. */
  private boolean isRebound(@Nullable HostAndPort authority) {
    if (authority == null || config.token().isPresent() || config.allowUnauthenticated()) {
      return false;
    }
    return !ListenAddress.isLoopback(authority.host())
        && config
            .publicUrl()
            .map(URI::getHost)
            .filter(authority.host()::equalsIgnoreCase)
            .isEmpty();
  }
}
