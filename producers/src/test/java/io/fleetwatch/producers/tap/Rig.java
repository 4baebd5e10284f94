package io.fleetwatch.producers.tap;

import static org.awaitility.Awaitility.await;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.Engine;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A tap between a scripted client and a scripted upstream, and the records that it publishes. */
final class Rig implements EventSink, AfterEachCallback {
  static final String POST = "POST /v1/chat/completions HTTP/1.1\r\nHost: tap";
  static final String OK = "HTTP/1.1 200 OK\r\nContent-Type: application/json";
  static final String GREEDY =
      "{\"messages\":[],\"temperature\":0,\"logprobs\":true,\"top_logprobs\":2}";

  final List<TokenBatch> records = new CopyOnWriteArrayList<>();
  final MeterRegistry meters = new SimpleMeterRegistry();
  DeploymentProfile profile = DeploymentProfile.of("chat", Engine.OPENAI);
  ServerSocket upstream;
  Tap tap;
  private final List<Peer> peers = new ArrayList<>();

  /** A token's logprobs, where the best listed token has -0.5. */
  static String logprobs(double emitted) {
    return "{\"content\":[{\"token\":\"a\",\"logprob\":"
        + emitted
        + ",\"top_logprobs\":[{\"token\":\"b\",\"logprob\":-0.5},{\"token\":\"c\",\"logprob\":-2.0}]}]}";
  }

  static String event(double emitted) {
    return "data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"a\"},\"logprobs\":"
        + logprobs(emitted)
        + "}]}\n\n";
  }

  static String reply(String logprobs) {
    return "{\"choices\":[{\"index\":0,\"message\":{\"content\":\"a\"},\"logprobs\":"
        + logprobs
        + ",\"finish_reason\":\"stop\"}]}";
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30)).until(condition);
  }

  void start() throws IOException {
    start(settings -> settings);
  }

  void start(UnaryOperator<TapSettings> change) throws IOException {
    if (upstream == null) {
      upstream = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }
    upstream.setSoTimeout(30_000);
    TapSettings settings = change.apply(TapSettings.inFrontOf(URI.create("http://" + address())));
    tap = Tap.start(profile, settings, this, meters, Clock.systemUTC());
  }

  String address() {
    return "127.0.0.1:" + upstream.getLocalPort();
  }

  Peer client() throws IOException {
    return kept(new Socket(InetAddress.getLoopbackAddress(), tap.port()));
  }

  /** The upstream's end of the tap's next new connection. */
  Peer server() throws IOException {
    return kept(upstream.accept());
  }

  /** The upstream's end of a new connection, after the request on it. */
  Peer asked() throws IOException {
    Peer server = server();
    server.body();
    return server;
  }

  int tokens() {
    return records.stream().mapToInt(TokenColumns::size).sum();
  }

  double count(String name, String label, String value) {
    return meters.get("fleetwatch.tap." + name).tag(label, value).counter().count();
  }

  double gauge(String name) {
    return meters.get("fleetwatch.tap." + name).gauge().value();
  }

  @Override
  public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, T event) {
    records.add((TokenBatch) event);
    return CompletableFuture.completedFuture(null);
  }

  /** However a test's requests ended, they must have given back all that they held. */
  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (Peer peer : peers) {
      peer.close();
    }
    upstream.close();
    try {
      eventually(() -> gauge("active.requests") == 0 && gauge("held.bytes") == 0);
    } finally {
      tap.close();
    }
  }

  private Peer kept(Socket socket) throws IOException {
    Peer peer = new Peer(socket);
    peers.add(peer);
    return peer;
  }
}
