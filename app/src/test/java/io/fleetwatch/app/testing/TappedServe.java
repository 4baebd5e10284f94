package io.fleetwatch.app.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.Main;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/**
 * A real {@code serve} process with a tap for the deployment {@code chat}, for tests that watching
 * never harms serving. Like the launcher's, its JVM exits when it runs out of memory.
 */
public final class TappedServe implements AutoCloseable {
  public static final String GREEDY_REQUEST =
      """
      {"model":"m","messages":[{"role":"user","content":"hi"}],"stream":true,"temperature":0,"logprobs":true,"top_logprobs":2}""";

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static TappedServe shared;

  private final HoldingUpstream upstream = new HoldingUpstream();
  private final int tapPort = Ports.free();
  private final String listen = "127.0.0.1:" + Ports.free();
  private final Path data;
  private final Child process;

  /**
   * Starts one without waiting for it.
   *
   * @param yaml further top-level configuration
   * @param flags further arguments of {@code serve}
   */
  public TappedServe(int heapMb, Path data, String yaml, String... flags) {
    this.data = data;
    Path config =
        Scratch.file(
            "fleetwatch.yaml",
            """
            deployments: [{name: chat, tap: {listen: "127.0.0.1:%d", upstream: "%s"}}]
            %s
            """
                .formatted(tapPort, upstream.uri(), yaml));
    this.process =
        Child.java(
            List.of("-Xmx" + heapMb + "m", "-XX:+ExitOnOutOfMemoryError"),
            Main.class,
            Stream.concat(
                    Stream.of("serve", "--config", config, "--data", data, "--listen", listen),
                    Stream.of(flags))
                .toArray());
  }

  /**
   * The ready process that this JVM's tests share: default roles, the embedded broker and 512 MB.
   * Use names of your own in it, leave it healthy, and don't close it.
   */
  public static synchronized TappedServe shared() {
    if (shared == null || !shared.process.isAlive()) {
      shared = new TappedServe(512, Scratch.folder(), "");
      Scratch.atExit(shared::close);
    }
    return shared.untilReady();
  }

  public TappedServe untilReady() {
    process.until(() -> get("/readyz").status() == 200);
    return this;
  }

  /** Holds a stream open across the ordeal. It must end whole, and a new one must be relayed. */
  public void assertSurvives(ThrowingRunnable ordeal) {
    HeldStream before = hold();
    try {
      ordeal.run();
    } catch (Throwable e) {
      throw new AssertionError(e + "\nThe log:\n" + process.log(), e);
    }
    before.assertEndsWhole();
    hold().assertEndsWhole();
    assertThat(get("/healthz").status()).isEqualTo(200);
  }

  public HeldStream hold() {
    return hold(GREEDY_REQUEST);
  }

  /** Sends this request through the tap, and returns once its first token has come back. */
  public HeldStream hold(String request) {
    String id = UUID.randomUUID().toString();
    try {
      HttpResponse<InputStream> reply =
          CLIENT.send(
              HttpRequest.newBuilder(URI.create(tapUrl("/v1/chat/completions")))
                  .timeout(Pipeline.PATIENCE)
                  .headers("Content-Type", "application/json", HoldingUpstream.HOLD, id)
                  .POST(BodyPublishers.ofString(request))
                  .build(),
              BodyHandlers.ofInputStream());
      assertThat(reply.statusCode()).isEqualTo(200);
      String head = HoldingUpstream.head(id);
      assertThat(new String(reply.body().readNBytes(head.length()), UTF_8)).isEqualTo(head);
      return new HeldStream(id, reply.body());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("The tap relayed no stream. The log:\n" + process.log(), e);
    }
  }

  /** A reply that the upstream has begun and not finished. */
  public final class HeldStream {
    private final String id;
    private final InputStream rest;

    private HeldStream(String id, InputStream rest) {
      this.id = id;
      this.rest = rest;
    }

    /** Lets the upstream finish, and checks every byte. */
    public void assertEndsWhole() {
      upstream.release(id);
      try (rest) {
        assertThat(new String(rest.readAllBytes(), UTF_8)).isEqualTo(HoldingUpstream.tail(id));
      } catch (IOException e) {
        throw new AssertionError("The stream was cut. The log:\n" + process.log(), e);
      }
    }
  }

  public Child process() {
    return process;
  }

  /** For the {@code --data} of other commands. */
  public Path data() {
    return data;
  }

  public String tapUrl(String path) {
    return "http://127.0.0.1:" + tapPort + path;
  }

  public String url(String path) {
    return "http://" + listen + path;
  }

  public Http.Response get(String path) {
    return Http.get(url(path));
  }

  public Http.Response post(String path, String body) {
    return Http.post(url(path), body);
  }

  @Override
  public void close() {
    process.close();
    upstream.close();
  }
}
