package io.fleetwatch.producers.tap;

import static io.fleetwatch.producers.tap.Rig.GREEDY;
import static io.fleetwatch.producers.tap.Rig.OK;
import static io.fleetwatch.producers.tap.Rig.POST;
import static io.fleetwatch.producers.tap.Rig.event;
import static io.fleetwatch.producers.tap.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fleetwatch.producers.tap.TapSettings.Upstream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The tap as a proxy, seen from both of its sockets. */
class RelayTest {
  private static final String MEBIBYTE = "x".repeat(1 << 20);
  private static final int FLOOD_MEBIBYTES = 96;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void passesAnUnknownRouteOnAsItCame() throws IOException {
    rig.start();
    String headers = "\r\nX-Odd-CASE: 1\r\nAuthorization: Bearer k\r\nX-Odd-CASE: 2";
    String answer = "HTTP/1.1 418 Short And Stout\r\nSet-Cookie: a\r\nSet-Cookie: b";

    Peer client =
        rig.client()
            .sendWhole(
                "PATCH /a%2Fb/../c?d=%20 HTTP/1.1\r\nHost: tap\r\nConnection: x-hop\r\nX-Hop: 1"
                    + headers,
                "\0\377");
    Peer server = rig.server();

    assertThat(server.head())
        .startsWith("PATCH /a%2Fb/../c?d=%20 HTTP/1.1\r\n")
        .contains(headers, "Content-Length: 2", "Host: " + rig.address())
        .doesNotContainIgnoringCase("hop");
    assertThat(server.read(2)).isEqualTo("\0\377");
    server.sendWhole(answer, "\377\0");
    assertThat(client.until("\377\0")).isEqualTo(answer + "\r\nContent-Length: 2\r\n\r\n\377\0");
  }

  @Test
  void keepsTheClientsHostWhenAsked() throws IOException {
    rig.start(settings -> settings.with(new Upstream(settings.upstream().origin(), null, true)));

    rig.client().send("GET / HTTP/1.1\r\nHost: chat.test\r\n\r\n");

    assertThat(rig.server().head()).contains("Host: chat.test\r\n");
  }

  @Test
  void goesOnlyToItsUpstream() throws IOException {
    rig.start();
    String itself = "127.0.0.1:" + rig.tap.port();

    rig.client().send("GET http://" + itself + "/x?y HTTP/1.1\r\nHost: " + itself + "\r\n\r\n");
    Peer tunneller = rig.client().send("CONNECT " + itself + " HTTP/1.1\r\nHost: tap\r\n\r\n");

    assertThat(rig.server().head()).startsWith("GET /x?y HTTP/1.1");
    assertThat(tunneller.head()).startsWith("HTTP/1.1 405");
  }

  @Test
  void deliversTheHeadAndEachChunkBeforeTheNextExists() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);
    Peer server = rig.asked().beginStream();

    assertThat(client.head()).startsWith("HTTP/1.1 200 OK");
    for (String piece : new String[] {event(-0.5), "data: {\"cho", "ices\":[]}\n\n"}) {
      server.sendChunk(piece);
      assertThat(client.chunk()).isEqualTo(piece);
    }
    server.send("0\r\nX-Checksum: 7\r\n\r\n");
    assertThat(client.head()).isEqualTo("0\r\nX-Checksum: 7\r\n\r\n");
  }

  @Test
  void streamsARequestBeforeItEnds() throws IOException {
    rig.start();
    Peer client = rig.client().send(POST + "\r\nTransfer-Encoding: chunked\r\n\r\n").sendChunk("{");
    Peer server = rig.server();
    server.head();

    assertThat(server.chunk()).isEqualTo("{");
    client.sendChunk("}").sendChunk("");
    assertThat(server.chunk() + server.chunk()).isEqualTo("}");
  }

  @Test
  void addsNoBodyToRepliesThatHaveNone() throws IOException {
    rig.start();
    Peer client = rig.client().send("HEAD / HTTP/1.1\r\nHost: tap\r\n\r\n");
    Peer server = rig.server();

    for (String head :
        new String[] {
          "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n",
          "HTTP/1.1 204 No Content\r\n\r\n",
          "HTTP/1.1 304 Not Modified\r\nETag: x\r\n\r\n"
        }) {
      assertThat(server.head()).doesNotContainIgnoringCase("content-length");
      server.send(head);
      assertThat(client.head()).isEqualTo(head);
      client.send("GET / HTTP/1.1\r\nHost: tap\r\n\r\n");
    }
  }

  @Test
  void streamsToAnOldClientAndFromAnOldServer() throws IOException {
    rig.start();
    Peer client =
        rig.client().sendWhole("POST /v1/completions HTTP/1.0\r\nConnection: keep-alive", GREEDY);

    rig.asked().send("HTTP/1.0 200 OK\r\n\r\nall of it").close();

    assertThat(client.untilClosed()).endsWith("\r\n\r\nall of it");
  }

  @Test
  void letsTheUpstreamSayContinue() throws IOException {
    rig.start();
    Peer client = rig.client().send(POST + "\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    Peer server = rig.server();
    server.head();

    server.send("HTTP/1.1 100 Continue\r\n\r\n");

    assertThat(client.head()).startsWith("HTTP/1.1 100");
    client.send("{}");
    assertThat(server.read(2)).isEqualTo("{}");
  }

  @Test
  void relaysARefusalThatComesBeforeTheRequestEnds() throws IOException {
    rig.start();
    Peer client = rig.client().send(POST + "\r\nContent-Length: 4\r\n\r\n{ ");
    Peer server = rig.server();
    server.head();

    server.sendWhole("HTTP/1.1 413 Too Large", "no");

    assertThat(client.body()).isEqualTo("no");
    client.send(" }GET /next HTTP/1.1\r\nHost: tap\r\n\r\n");
    assertThat(rig.server().head()).startsWith("GET /next");
  }

  @Test
  void aClientThatStopsReadingStopsTheUpstream() throws Exception {
    rig.start();
    Peer client = rig.client().sendWhole("POST /files HTTP/1.1\r\nHost: tap", "");
    Peer server = rig.asked().beginStream();

    assertFloodStallsThenArrives(server, client);
  }

  @Test
  void anUpstreamThatStopsReadingStopsTheClient() throws Exception {
    rig.start();
    Peer client = rig.client().send(POST + "\r\nTransfer-Encoding: chunked\r\n\r\n").sendChunk("");
    Peer server = rig.asked().sendWhole(OK, "");
    client.body();

    client.send(POST + "\r\nTransfer-Encoding: chunked\r\n\r\n");

    assertFloodStallsThenArrives(client, server);
    assertThat(rig.count("unread.exchanges", "reason", "too_large")).isEqualTo(1);
  }

  @Test
  void aClientThatLeavesEndsTheGeneration() throws IOException {
    rig.start();
    Peer waiting = rig.client().sendWhole(POST, GREEDY);
    Peer thinking = rig.asked();
    Peer reading = rig.client().sendWhole(POST, GREEDY);
    Peer streaming = rig.asked().beginStream().sendChunk(event(-0.5));
    reading.until("}]}\n\n");

    waiting.close();
    reading.close();

    assertThat(thinking.untilClosed() + streaming.untilClosed()).isEmpty();
    thinking.close();
    streaming.close();
    eventually(() -> rig.count("requests", "outcome", "client_left") == 2 && rig.tokens() == 1);
  }

  @Test
  void aRequestThatBreaksOffNeverLooksCompleteUpstream() throws IOException {
    rig.start();
    Peer client = rig.client().send(POST + "\r\nTransfer-Encoding: chunked\r\n\r\n").sendChunk("{");
    Peer server = rig.server();
    server.until("{\r\n");

    client.send("not a chunk\r\n");

    assertThat(server.untilClosed()).isEmpty();
  }

  @Test
  void aReplyWithBrokenFramingDoesNotLookComplete() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);

    rig.asked().beginStream().sendChunk("a").send("not a chunk\r\n");

    assertThat(client.untilClosed()).endsWith("\r\na\r\n");
  }

  /** A client that keeps falling behind makes the tap switch between direct and queued writes. */
  @Test
  void chunksKeepTheirOrderWhileAClientFallsBehindAndCatchesUp() throws IOException {
    rig.start();
    Peer client = rig.client().send("GET /numbers HTTP/1.1\r\nHost: tap\r\n\r\n");
    Peer server = rig.server();
    server.head();
    server.beginStream();
    client.head();
    Random random = new Random(1);

    for (int burst = 0; burst < 6; burst++) {
      List<String> chunks =
          IntStream.range(0, burst % 2 == 0 ? 20 : 1500)
              .mapToObj(i -> (i + ",").repeat(1 + random.nextInt(3000)))
              .toList();
      Callable<Peer> sending =
          () -> {
            for (String chunk : chunks) {
              server.sendChunk(chunk);
            }
            return server;
          };
      new Thread(new FutureTask<>(sending)).start();
      String sent = String.join("", chunks);
      StringBuilder got = new StringBuilder();
      while (got.length() < sent.length()) {
        got.append(client.chunk());
      }
      assertThat(sent.contentEquals(got)).as("burst %d", burst).isTrue();
    }
  }

  @Test
  void aStreamThatBreaksOffLosesNoTokenThatWasWaitingToBeRead() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);
    Peer server = rig.asked().beginStream();
    for (int i = 0; i < 5; i++) {
      server.sendChunk(event(-0.5));
      client.until("}]}\n\n");
    }

    server.close();

    eventually(() -> rig.count("requests", "outcome", "upstream_failed") == 1 && rig.tokens() == 5);
  }

  @Test
  void aSuspectTokenIsPublishedThoughNoChunkFollowsIt() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);
    Peer server = rig.asked().beginStream().sendChunk(event(-0.5));
    client.until("}]}\n\n");

    server.sendChunk(event(-2.0));

    eventually(() -> rig.tokens() == 2);
  }

  @Test
  void aBrokenStreamDoesNotLookComplete() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);

    rig.asked().beginStream().sendChunk(event(-0.5)).close();

    assertThat(client.untilClosed()).endsWith(event(-0.5) + "\r\n");
    eventually(() -> rig.count("requests", "outcome", "upstream_failed") == 1 && rig.tokens() == 1);
  }

  @Test
  void anUpstreamThatHangsUpIsABadGateway() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);

    rig.asked().close();

    assertThat(client.head()).startsWith("HTTP/1.1 502");
  }

  @Test
  void sendsAgainWhenAnIdleConnectionWasClosing() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);
    Peer stale = rig.asked().sendWhole(OK, "first");
    client.body();

    client.sendWhole(POST, GREEDY);
    stale.head();
    stale.close();

    Peer fresh = rig.server();
    assertThat(fresh.body()).isEqualTo(GREEDY);
    fresh.sendWhole(OK, "second");
    assertThat(client.body()).isEqualTo("second");
  }

  @Test
  void neverRepeatsARequestThatMayChangeSomething() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(POST, GREEDY);
    Peer stale = rig.asked().sendWhole(OK, "");
    client.body();

    client.sendWhole("POST /sleep HTTP/1.1\r\nHost: tap", "");
    stale.head();
    stale.close();

    assertThat(client.head()).startsWith("HTTP/1.1 502");
  }

  @Test
  void tunnelsAnUpgrade() throws IOException {
    rig.start();
    String upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\n";
    Peer client =
        rig.client().send("GET /v1/realtime HTTP/1.1\r\nHost: tap\r\n" + upgrade + "\r\n");
    Peer server = rig.server();
    assertThat(server.head()).containsIgnoringCase(upgrade);

    server.send("HTTP/1.1 101 Switching Protocols\r\n" + upgrade + "X-Accept: k\r\n\r\nhello");

    assertThat(client.head()).startsWith("HTTP/1.1 101").contains(upgrade, "X-Accept: k");
    assertThat(client.read(5)).isEqualTo("hello");
    client.send("ping").close();
    assertThat(server.untilClosed()).isEqualTo("ping");
  }

  @Test
  void relaysARefusedUpgrade() throws IOException {
    rig.start();
    Peer client =
        rig.client()
            .send("GET / HTTP/1.1\r\nHost: tap\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n");
    Peer server = rig.server();
    server.head();

    server.sendWhole("HTTP/1.1 403 Forbidden", "no");

    assertThat(client.body()).isEqualTo("no");
  }

  @Test
  void shutdownLetsAStreamFinishAndPublishesIt() throws IOException {
    rig.start();
    Peer idle = rig.client();
    Peer client = rig.client().sendWhole(POST, GREEDY);
    Peer server = rig.asked().beginStream();
    String head = client.head();

    CompletableFuture<Void> closed = CompletableFuture.runAsync(rig.tap::close);
    assertThat(idle.untilClosed()).isEmpty();
    assertThat(closed).isNotDone();
    server.sendChunk(event(-0.5)).sendChunk("");

    assertThat(client.bodyAfter(head)).isEqualTo(event(-0.5));
    assertThat(closed).succeedsWithin(Duration.ofSeconds(20));
    assertThat(rig.tokens()).isEqualTo(1);
  }

  @Test
  void shutdownCutsAStreamThatOutlastsTheDrain() throws IOException {
    rig.start(
        s ->
            new TapSettings(
                s.listen(), s.upstream(), s.replicas(), 1, Duration.ofMillis(50), null));
    Peer client = rig.client().sendWhole(POST, GREEDY);
    rig.asked().beginStream().sendChunk(event(-0.5));
    client.until("}]}\n\n\r\n");

    rig.tap.close();

    assertThatThrownBy(client::chunk).isInstanceOf(IOException.class);
    assertThat(rig.tokens()).isEqualTo(1);
  }

  /** The flood is far more than the sockets' buffers hold, so only the tap could swallow it. */
  private static void assertFloodStallsThenArrives(Peer sender, Peer receiver) throws Exception {
    AtomicInteger sent = new AtomicInteger();
    Callable<Peer> flood =
        () -> {
          for (; sent.get() < FLOOD_MEBIBYTES; sent.incrementAndGet()) {
            sender.sendChunk(MEBIBYTE);
          }
          return sender.sendChunk("");
        };
    new Thread(new FutureTask<>(flood)).start();
    AtomicInteger seen = new AtomicInteger(-1);
    await()
        .during(Duration.ofMillis(700))
        .atMost(Duration.ofSeconds(30))
        .until(() -> seen.getAndSet(sent.get()) == sent.get());

    assertThat(sent.get()).isLessThan(FLOOD_MEBIBYTES / 2);
    assertThat(receiver.body().length()).isEqualTo(FLOOD_MEBIBYTES << 20);
  }
}
