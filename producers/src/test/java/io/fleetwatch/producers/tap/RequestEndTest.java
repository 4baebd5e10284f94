package io.fleetwatch.producers.tap;

import static io.fleetwatch.producers.tap.Rig.GREEDY;
import static io.fleetwatch.producers.tap.Rig.OK;
import static io.fleetwatch.producers.tap.Rig.POST;
import static io.fleetwatch.producers.tap.Rig.event;
import static io.fleetwatch.producers.tap.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client sends after its body: trailers, and the end of its side of the connection. */
class RequestEndTest {
  private static final String CHUNKED = POST + "\r\nTransfer-Encoding: chunked\r\n\r\n";

  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void start() throws IOException {
    rig.start();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2\r\n{}\r\n", ""})
  void trailersArriveWithTheirOwnRequest(String chunks) throws IOException {
    String body = chunks + "0\r\nX-Checksum: abc\r\nX-Checksum: def\r\n\r\n";
    Peer client = rig.client().send(CHUNKED + body + CHUNKED + "0\r\n\r\n");
    Peer server = rig.server();

    server.head();
    assertThat(server.until("\r\n\r\n")).isEqualTo(body);
    server.sendWhole(OK + "\r\nConnection: close", "{}");
    assertThat(client.body()).isEqualTo("{}");

    Peer next = rig.server();
    next.head();
    assertThat(next.until("\r\n\r\n")).isEqualTo("0\r\n\r\n");
  }

  @Test
  void trailersThatComeLateArrive() throws IOException {
    Peer client = rig.client().send(CHUNKED).sendChunk("{}");
    Peer server = rig.server();
    server.head();
    server.chunk();

    client.send("0\r\nX-Checksum: abc\r\n\r\n");

    assertThat(server.until("\r\n\r\n")).isEqualTo("0\r\nX-Checksum: abc\r\n\r\n");
  }

  @Test
  void aClientThatHalfClosesGetsItsWholeStream() throws IOException {
    Peer client = rig.client().sendWhole(POST, GREEDY).halfClose();
    Peer server = rig.asked();
    assertThat(server.untilClosed()).as("the upstream sees what the client did").isEmpty();

    server.beginStream().sendChunk(event(-0.5)).sendChunk("");

    assertThat(client.body()).isEqualTo(event(-0.5));
    assertThat(client.untilClosed()).isEmpty();
    eventually(() -> rig.count("requests", "outcome", "relayed") == 1 && rig.tokens() == 1);
  }

  @Test
  void everyPipelinedRequestIsAnsweredBeforeAHalfClosedConnectionEnds() throws Exception {
    Peer client = rig.client().sendWhole(POST, GREEDY).sendWhole(POST, GREEDY).halfClose();
    String large = "x".repeat(8 << 20);

    rig.asked().sendWhole(OK + "\r\nConnection: close", "first");
    assertThat(client.body()).isEqualTo("first");
    Peer second = rig.asked();
    Thread sender =
        new Thread(
            () -> {
              try {
                second.sendWhole(OK, large);
              } catch (IOException e) {
                throw new AssertionError(e);
              }
            });
    sender.start();

    assertThat(client.body()).hasSameSizeAs(large);
    assertThat(client.untilClosed()).isEmpty();
    sender.join();
  }

  @Test
  void aHalfClosedUpstreamConnectionIsNotUsedAgain() throws IOException {
    Peer client = rig.client().sendWhole(POST, GREEDY).halfClose();
    Peer server = rig.asked();
    server.untilClosed();
    server.sendWhole(OK, "{}");
    client.body();

    rig.client().sendWhole("PUT /file HTTP/1.1\r\nHost: tap", "again");

    assertThat(rig.server().body()).isEqualTo("again");
  }

  @Test
  void aHalfCloseWithNoWholeRequestEndsTheConnection() throws IOException {
    Peer idle = rig.client().halfClose();
    Peer cutShort = rig.client().send(CHUNKED).sendChunk("{").halfClose();

    assertThat(idle.untilClosed() + cutShort.untilClosed()).isEmpty();
  }
}
