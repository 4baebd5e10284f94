package io.fleetwatch.app.web.page;

import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.Reply;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** The page's files, from the jar. They hold no data, so they need no token. */
public final class PageRoutes {
  private static final String ASSETS = "/assets/";
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final Map<String, String> LIBRARY =
      Map.of(
          "uplot/uPlot.esm.js", UPLOT + "uPlot.esm.js",
          "uplot/uPlot.min.css", UPLOT + "uPlot.min.css");

  /** With no dot but the extension's, a name can't climb out of this package or name a class. */
  private static final Pattern OWN_FILE = Pattern.compile("([a-z]+/)?[a-z-]+\\.(js|css|svg)");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");

  /** The page shows what models wrote. Even a slip in its code must not let that run or leave. */
  private static final String POLICY =
      String.join(
          "; ",
          "default-src 'none'",
          "script-src 'self'",
          "style-src 'self'",
          "img-src 'self'",
          "connect-src 'self'",
          "base-uri 'none'",
          "form-action 'none'",
          "frame-ancestors 'none'",
          "require-trusted-types-for 'script'");

  private PageRoutes() {}

  public static void addTo(Api api) {
    api.router().get("/").blockingHandler(request -> send(request, "index.html"), false);
    api.router().get(ASSETS + "*").blockingHandler(PageRoutes::sendAsset, false);
  }

  private static void sendAsset(RoutingContext request) {
    String name = request.normalizedPath().replaceFirst("^" + ASSETS, "");
    if (LIBRARY.containsKey(name) || OWN_FILE.matcher(name).matches()) {
      send(request, LIBRARY.getOrDefault(name, name));
    } else {
      refuse(request);
    }
  }

  private static void send(RoutingContext request, String resource) {
    try (InputStream in = PageRoutes.class.getResourceAsStream(resource)) {
      if (in == null) {
        refuse(request);
      } else {
        String extension = resource.substring(resource.lastIndexOf('.') + 1);
        send(request, Objects.requireNonNull(TYPES.get(extension)), in.readAllBytes());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Browsers check each file again on every load, so an upgrade never mixes two versions. */
  private static void send(RoutingContext request, String type, byte[] content) {
    String tag = "W/\"%x-%x\"".formatted(content.length, Arrays.hashCode(content));
    HttpServerResponse response =
        request
            .response()
            .putHeader("Content-Security-Policy", POLICY)
            .putHeader("Referrer-Policy", "no-referrer")
            .putHeader("Cache-Control", "no-cache")
            .putHeader("ETag", tag);
    if (tag.equals(request.request().getHeader("If-None-Match"))) {
      response.setStatusCode(304).end();
    } else {
      response.putHeader("Content-Type", type).end(Buffer.buffer(content));
    }
  }

  private static void refuse(RoutingContext request) {
    Reply.error(404, "The page has no such file.").sendTo(request);
  }
}
