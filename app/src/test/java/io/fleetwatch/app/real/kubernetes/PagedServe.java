package io.fleetwatch.app.real.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real {@code serve} process, and the webhook to which it sends its alerts. */
public final class PagedServe implements AutoCloseable {
  private final List<JsonNode> messages = new CopyOnWriteArrayList<>();
  private final HttpServer webhook =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()), 0);
  private final String listen = "127.0.0.1:" + Ports.free();
  private final Path config;
  private final Child process;

  /**
   * Returns once it is ready.
   *
   * @param yaml its configuration, but for {@code alerts}
   * @param fleetAlerts the {@code alerts.fleets} block, on one line
   */
  public PagedServe(String yaml, String fleetAlerts) throws IOException {
    webhook.createContext(
        "/",
        exchange -> {
          try (exchange) {
            messages.add(Http.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            exchange.sendResponseHeaders(204, -1);
          }
        });
    webhook.start();
    config =
        Scratch.file(
            "fleetwatch.yaml",
            """
            %s
            alerts: {webhook: "http://127.0.0.1:%d/", fleets: %s}
            """
                .formatted(yaml, webhook.getAddress().getPort(), fleetAlerts));
    process =
        Cli.spawn("serve", "--config", config, "--data", Scratch.folder(), "--listen", listen);
    Scratch.atExit(this::close);
    process.until(() -> Http.get(url("/readyz")).status() == 200);
  }

  public Path config() {
    return config;
  }

  public Child process() {
    return process;
  }

  public String url(String path) {
    return "http://" + listen + path;
  }

  /** The items of a list in the API that concern a fleet, newest first. */
  public List<JsonNode> list(String name, String resource) {
    return Http.get(url("/api/v1/%s?resource=%s".formatted(name, resource)))
        .json()
        .path("items")
        .valueStream()
        .toList();
  }

  public JsonNode timeline(String resource) {
    String id = list("fleets", resource).get(0).path("id").asText();
    return Http.get(url("/api/v1/fleet-timeline?fleet=" + URLEncoder.encode(id, UTF_8))).json();
  }

  /** Every message that the webhook got about a fleet, in order. */
  public List<JsonNode> messages(String resource) {
    return messages.stream()
        .filter(m -> m.at("/labels/resource").asText().equals(resource))
        .toList();
  }

  /** Those that would wake someone. */
  public List<JsonNode> pages(String resource) {
    return messages(resource).stream()
        .filter(m -> m.path("state").asText().equals("firing"))
        .filter(m -> m.path("severity").asText().equals("critical"))
        .toList();
  }

  @Override
  public void close() {
    process.close();
    webhook.stop(0);
  }
}
