package io.fleetwatch.producers.tap;

import static io.fleetwatch.producers.tap.Rig.GREEDY;
import static io.fleetwatch.producers.tap.Rig.OK;
import static io.fleetwatch.producers.tap.Rig.POST;
import static io.fleetwatch.producers.tap.Rig.event;
import static io.fleetwatch.producers.tap.Rig.eventually;
import static io.fleetwatch.producers.tap.Rig.logprobs;
import static io.fleetwatch.producers.tap.Rig.reply;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import io.fleetwatch.producers.tap.TapSettings.Replicas;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Base64;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the tap publishes, and what it does with bodies that it can't read. */
class ObservationTest {
  private static final String REPLY = reply(logprobs(-0.5));

  /** A chat reply of one token. Java has no Brotli encoder. */
  private static final String BROTLI =
      "G3oAgIzTFfcjrNIlELelvnzlrZ8jWizCReN56tT06eTA4XCgy89RaysRDNyGIB6Pn42eSMm/NSxZPVABKCTgG0wWTuz7Yv1RLDkIIPqiaU+kO6r1YV5xeQE=";

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void recordsCarryTheServersIdAndARepeatedOneIsToldApart() throws IOException {
    rig.start();

    for (int i = 0; i < 2; i++) {
      Peer client = rig.client().sendWhole(Rig.POST, Rig.GREEDY);
      rig.asked()
          .sendWhole(
              Rig.OK + "\r\nConnection: close",
              "{\"id\":\"chatcmpl-7\"," + Rig.reply(Rig.logprobs(-0.5)).substring(1));
      client.body();
      int served = i + 1;
      eventually(() -> rig.tokens() == served);
    }

    assertThat(rig.records)
        .extracting(TokenBatch::getRequestId)
        .containsExactly("chatcmpl-7", "chatcmpl-7#" + rig.records.get(1).getExchangeId());
  }

  @Test
  void anExchangeEndsBeforeTheNextOfASerialClientStarts() throws IOException {
    rig.start();
    Peer client = rig.client().sendWhole(Rig.POST, Rig.GREEDY);
    Peer server = rig.asked().beginStream().sendChunk(Rig.event(-0.5) + "data: [DONE]\n\n");
    client.head();
    client.chunk();

    // An SDK returns at [DONE], and the body's own end may come later.
    rig.client().sendWhole(Rig.POST, "{\"messages\":[],\"temperature\":1}");
    rig.asked();
    eventually(() -> rig.records.size() == 1);
    Instant nextStart = rig.records.get(0).getStartedAt();
    eventually(() -> Instant.now().isAfter(nextStart.plusMillis(2)));
    server.sendChunk("");

    eventually(() -> rig.tokens() == 1);
    TokenBatch first = rig.records.get(1);
    assertThat(first.getTime()).isBetween(first.getStartedAt(), nextStart);
  }

  @Test
  void aReplyOfAnUnknownShapeIsCountedAsSuch() throws IOException {
    rig.start();
    String wrapped = "{\"result\":" + Rig.reply(Rig.logprobs(-0.5)) + "}";

    Peer client = rig.client().sendWhole(Rig.POST, Rig.GREEDY);
    rig.asked().sendWhole(Rig.OK, wrapped);

    assertThat(client.body()).isEqualTo(wrapped);
    eventually(() -> rig.count("unread.exchanges", "reason", "unrecognised") == 1);
  }

  @Test
  void publishesAnExchangeUnderItsUpstreamsAddress() throws IOException {
    rig.start();

    exchange(POST, GREEDY, OK, REPLY);
    exchange(POST, GREEDY, OK, REPLY);

    eventually(() -> rig.tokens() == 2);
    assertThat(rig.records).extracting(TokenBatch::getExchangeId).doesNotHaveDuplicates();
    assertThat(rig.records.get(0))
        .returns("chat", TokenBatch::getDeployment)
        .returns(rig.address(), TokenBatch::getReplica)
        .returns(Origin.TAP, TokenBatch::getOrigin)
        .returns(false, TokenBatch::getSeesAllTraffic)
        .returns(true, TokenBatch::getLast);
  }

  @Test
  void takesTheReplicaFromAHeaderAndNeverGuesses() throws IOException {
    rig.start(settings -> settings.with(new Replicas(null, "X-Pod", false)));

    exchange(POST, GREEDY, OK + "\r\nx-pod: pod-7", REPLY);
    exchange(POST, GREEDY, OK, REPLY);

    eventually(() -> rig.tokens() == 2);
    assertThat(rig.records)
        .extracting(TokenBatch::getReplica)
        .containsExactlyInAnyOrder("pod-7", null);
  }

  @Test
  void announcesASampledRequestBeforeItIsAnswered() throws IOException {
    rig.start(settings -> settings.with(new Replicas("pod-1", null, false)));

    rig.client().sendWhole(POST, "{\"messages\":[],\"temperature\":0.7}");

    eventually(() -> !rig.records.isEmpty());
    assertThat(rig.records.get(0))
        .returns("pod-1", TokenBatch::getReplica)
        .returns(0.7, batch -> batch.getSampling().getTemperature())
        .returns(false, TokenBatch::getLast);
  }

  @Test
  void publishesFromAStreamThatStalls() throws IOException {
    rig.start();
    rig.client().sendWhole(POST, GREEDY);

    rig.asked().beginStream().sendChunk(event(-0.5));

    eventually(() -> rig.tokens() == 1);
    assertThat(rig.records.get(0).getLast()).isFalse();
  }

  @Test
  void stopsClaimingToSeeEverythingOnceItHasNot() throws IOException {
    rig.start(settings -> settings.with(new Replicas(null, null, true)));
    exchange(POST, GREEDY, OK, REPLY);
    eventually(() -> rig.tokens() == 1);

    exchange("POST /v1/audio/transcriptions HTTP/1.1\r\nHost: tap", "{}", OK, "{}");
    exchange(POST, GREEDY, OK, REPLY);

    eventually(() -> rig.tokens() == 2);
    assertThat(rig.records).extracting(TokenBatch::getSeesAllTraffic).containsExactly(true, false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "deflate", "zstd"})
  void readsCompressedBodiesAndRelaysThemCompressed(String coding) throws IOException {
    rig.start();
    String header = "\r\nContent-Encoding: " + coding;

    exchange(POST + header, compress(coding, GREEDY), OK + header, compress(coding, REPLY));

    eventually(() -> rig.tokens() == 1);
  }

  @Test
  void readsBrotli() throws IOException {
    rig.start();
    String body = new String(Base64.getDecoder().decode(BROTLI), ISO_8859_1);

    exchange(POST, GREEDY, OK + "\r\nContent-Encoding: br", body);

    eventually(() -> rig.tokens() == 1);
  }

  @Test
  void whatItCannotReadCostsOnlyCoverage() throws IOException {
    rig.start();

    exchange(POST, "not JSON", OK, REPLY);
    exchange(POST, GREEDY, OK, "{\"choices\":" + "[".repeat(10_000));
    exchange(POST, GREEDY, OK + "\r\nContent-Encoding: gzip", "not gzip at all");
    exchange(POST, GREEDY, OK + "\r\nContent-Encoding: compress", "?");
    exchange(
        POST + "\r\nContent-Encoding: gzip", compress("gzip", " ".repeat(17 << 20)), OK, REPLY);
    exchange(POST, GREEDY, "HTTP/1.1 503 Busy", "<html>");

    eventually(() -> rig.gauge("active.requests") == 0);
    assertThat(rig.count("unread.exchanges", "reason", "malformed")).isEqualTo(3);
    assertThat(rig.count("unread.exchanges", "reason", "encoding")).isEqualTo(1);
    assertThat(rig.count("unread.exchanges", "reason", "too_large")).isEqualTo(1);
    assertThat(rig.tokens()).isZero();
  }

  /** Also asserts that both bodies arrive as they were sent. */
  private void exchange(String head, String request, String answer, String reply)
      throws IOException {
    Peer client = rig.client().sendWhole(head, request);
    Peer server = rig.server();
    assertThat(server.body()).isEqualTo(request);
    server.sendWhole(answer + "\r\nConnection: close", reply);
    assertThat(client.body()).isEqualTo(reply);
  }

  private static String compress(String coding, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (coding) {
          case "gzip" -> new GZIPOutputStream(bytes);
          case "zstd" -> new ZstdOutputStream(bytes);
          default -> new DeflaterOutputStream(bytes);
        }) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return bytes.toString(ISO_8859_1);
  }
}
