package io.fleetwatch.app.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.TappedServe;
import io.fleetwatch.app.testing.TappedServe.HeldStream;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Large exchanges cost at most their own coverage, on the heaps that the manifests give. */
class LargeExchangeTest {
  private static final String EXCHANGES = "/api/v1/exchanges";
  private static final String WHOLE_VOCABULARY =
      requestWith(
          IntStream.range(0, 152_000)
              .mapToObj(id -> "\"" + id + "\":-1.5")
              .collect(joining(",", "\"logit_bias\":{", "}")));

  @Test
  void streamsWithABiasOnEveryTokenAreRelayed() {
    TappedServe serve = TappedServe.shared();

    serve.assertSurvives(() -> holdAtOnce(serve, 50, WHOLE_VOCABULARY));
  }

  @Test
  void aSidecarRelaysStreamsWithLargeRequests() {
    String kafkaIsAway =
        """
        kafka: {bootstrap.servers: "127.0.0.1:%1$d"}
        schema_registry: {schema.registry.url: "http://127.0.0.1:%1$d"}
        """
            .formatted(Ports.free());
    try (TappedServe sidecar =
        new TappedServe(256, Scratch.folder(), kafkaIsAway, "--roles", "tap").untilReady()) {
      String unknownField = requestWith("\"attachment\":\"" + "x".repeat(4 << 20) + "\"");

      sidecar.assertSurvives(() -> holdAtOnce(sidecar, 60, unknownField));
      assertThat(tooLarge(sidecar)).as("an unknown field is not held").isZero();

      sidecar.assertSurvives(() -> holdAtOnce(sidecar, 30, WHOLE_VOCABULARY));
      assertThat(tooLarge(sidecar)).as("the excess is counted").isBetween(1.0, 20.0);
    }
  }

  @Test
  void smallGzipBodiesThatHoldHugeExchangesAreRefused() throws IOException {
    TappedServe serve = TappedServe.shared();
    byte[] body = gzippedExchange(120);

    serve.assertSurvives(
        () -> {
          List<CompletableFuture<Http.Response>> posts =
              Stream.generate(
                      () ->
                          CompletableFuture.supplyAsync(
                              () -> Http.send("POST", serve.url(EXCHANGES), body),
                              task -> new Thread(task).start()))
                  .limit(3)
                  .toList();
          assertThat(posts).map(post -> post.join().status()).isSubsetOf(400, 503);
        });

    assertThat(Http.send("POST", serve.url(EXCHANGES), body).json().at("/rejected/0/reason"))
        .asString()
        .contains("raise the heap");
    assertThat(serve.post(EXCHANGES, "{\"request\":{}}").status()).isEqualTo(202);
  }

  private static void holdAtOnce(TappedServe serve, int count, String request) {
    Stream.generate(() -> serve.hold(request))
        .limit(count)
        .toList()
        .forEach(HeldStream::assertEndsWhole);
  }

  private static double tooLarge(TappedServe serve) {
    return serve
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith("fleetwatch_tap_unread") && line.contains("too_large"))
        .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' '))))
        .findFirst()
        .orElseThrow();
  }

  private static String requestWith(String member) {
    return "{" + member + "," + TappedServe.GREEDY_REQUEST.substring(1);
  }

  private static byte[] gzippedExchange(int mebibytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write("{\"request\":{},\"response\":\"".getBytes(UTF_8));
      for (int i = 0; i < mebibytes; i++) {
        out.write("x".repeat(1 << 20).getBytes(UTF_8));
      }
      out.write("\"}".getBytes(UTF_8));
    }
    return packed.toByteArray();
  }
}
