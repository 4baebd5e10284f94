package io.fleetwatch.producers.fleets.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.producers.fleets.Buckets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Answers that no real Prometheus can be made to give. */
class PrometheusApiTest {
  @Test
  void aSampleOutsideTheRangeAskedForIsLeftOut() throws IOException {
    byte[] answer =
        """
        {"status": "success", "data": {"result": [
          {"values": [[15, "1"], [30, "2"], [45, "3"], [60, "4"], [1e18, "5"]]}]}}
        """
            .getBytes(UTF_8);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
          }
        });
    server.start();
    try {
      URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());

      PrometheusApi.Range range =
          new PrometheusApi(new PrometheusServer(url, Map.of()))
              .range("up", Instant.ofEpochSecond(30), Instant.ofEpochSecond(45), new Buckets(15));

      assertThat(range.values().values()).containsExactly(2.0, 3.0);
    } finally {
      server.stop(0);
    }
  }
}
