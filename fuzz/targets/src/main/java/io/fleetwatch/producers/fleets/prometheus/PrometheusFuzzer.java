package io.fleetwatch.producers.fleets.prometheus;

import static io.fleetwatch.fuzz.Invariants.require;

import com.code_intelligence.jazzer.api.BugDetectors;
import com.code_intelligence.jazzer.api.SilentCloseable;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.fuzz.Invariants;
import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.PollException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.NullMarked;

/**
 * Any answer of a Prometheus on loopback is refused, or gives finite values in the range asked for.
 */
@NullMarked
public final class PrometheusFuzzer {
  private static final Instant START = Instant.ofEpochSecond(1_798_519_251);
  private static final Instant END = START.plusSeconds(3600);
  private static final HttpServer SERVER = start();
  private static volatile byte[] answer = new byte[0];

  private PrometheusFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    answer = bytes;
    URI url = URI.create("http://127.0.0.1:" + SERVER.getAddress().getPort());
    try (SilentCloseable allowed =
        BugDetectors.allowNetworkConnections(
            (host, port) ->
                List.of("localhost", url.getHost()).contains(host) && port == url.getPort())) {
      new PrometheusApi(new PrometheusServer(url, Map.of()))
          .range("up", START, END, new Buckets(15))
          .values()
          .forEach(
              (time, value) ->
                  require(
                      Double.isFinite(value) && !time.isBefore(START) && !time.isAfter(END),
                      "a value is finite, and in the range: " + time + " " + value));
    } catch (PollException e) {
      Invariants.checkRefusal(e.getMessage());
    }
  }

  public static void fuzzerTearDown() {
    SERVER.stop(0);
  }

  private static HttpServer start() {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext(
          "/",
          exchange -> {
            try (exchange) {
              exchange.getRequestBody().readAllBytes();
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write(answer);
            }
          });
      server.start();
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
