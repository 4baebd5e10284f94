package io.fleetwatch.producers.probe;

import io.fleetwatch.producers.exchanges.ReplicaNames;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An OpenAI-compatible URL, or one of the addresses behind its name. */
public final class HttpTarget implements Target {
  private static final String CHAT = "/chat/completions";
  private static final String COMPLETIONS = "/completions";
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

  /**
   * How to reach a server.
   *
   * @param url an origin, an API base such as {@code /v1}, or a chat or completions route
   * @param apiKey sent as a bearer token
   * @param caFile PEM certificates to trust instead of the JVM's
   * @param replicaHeader a response header that names the replica, in place of its address
   */
  public record Access(
      URI url, @Nullable String apiKey, @Nullable Path caFile, @Nullable String replicaHeader) {
    /** Every address that the URL's host resolves to now. */
    public List<InetAddress> addresses() throws UnknownHostException {
      return Arrays.stream(InetAddress.getAllByName(url.getHost())).distinct().toList();
    }

    public boolean chat() {
      String path = url.getRawPath().replaceAll("/+$", "");
      return path.endsWith(CHAT) || !path.endsWith(COMPLETIONS);
    }

    @Override
    public String toString() {
      return url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath();
    }
  }

  private final Access access;
  private final @Nullable SocketAddress pinned;
  private final @Nullable Integer rank;
  private final String base;
  private final boolean chat;
  private final Vertx vertx;
  private final Context context;
  private final HttpClient client;

  /** With an address, every request goes there, under the URL's name for HTTP and for TLS. */
  public HttpTarget(Access access, @Nullable InetAddress address) {
    this.access = access;
    this.rank = null;
    URI url = access.url();
    boolean tls = "https".equalsIgnoreCase(url.getScheme());
    int port = url.getPort() >= 0 ? url.getPort() : tls ? 443 : 80;
    pinned =
        address == null ? null : SocketAddress.inetSocketAddress(port, address.getHostAddress());
    String path = url.getRawPath().replaceAll("/+$", "");
    chat = access.chat();
    base =
        url.getScheme().toLowerCase(Locale.ROOT)
            + "://"
            + url.getRawAuthority()
            + (path.isEmpty() ? "/v1" : path.replaceAll("(/chat)?/completions$", ""));
    // A connection each time costs little, and spares us the race with a server closing idle ones.
    HttpClientOptions options =
        new HttpClientOptions().setKeepAlive(false).setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
    if (access.caFile() != null) {
      options.setTrustOptions(new PemTrustOptions().addCertPath(access.caFile().toString()));
    }
    vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    context = vertx.getOrCreateContext();
    client =
        vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(Plan.MAX_CONCURRENCY));
  }

  private HttpTarget(HttpTarget server, int rank) {
    this.access = server.access;
    this.pinned = server.pinned;
    this.rank = rank;
    this.base = server.base;
    this.chat = server.chat;
    this.vertx = server.vertx;
    this.context = server.context;
    this.client = server.client;
  }

  @Override
  public String name() {
    return access
        + (pinned == null ? "" : " at " + pinned.host())
        + (rank == null ? "" : ", rank " + rank);
  }

  @Override
  public String replica() {
    return ranked(pinned == null ? access.url().getRawAuthority() : ReplicaNames.of(pinned));
  }

  private String ranked(String server) {
    return rank == null ? server : server + "/rank-" + rank;
  }

  @Override
  public boolean chat() {
    return chat;
  }

  @Override
  public Optional<Reply> models(Duration timeout) throws IOException, InterruptedException {
    return Optional.of(exchange(HttpMethod.GET, "/models", new byte[0], timeout, () -> {}));
  }

  @Override
  public Reply generate(byte[] request, Duration timeout, Runnable sent)
      throws IOException, InterruptedException {
    return exchange(HttpMethod.POST, chat ? CHAT : COMPLETIONS, request, timeout, sent);
  }

  @Override
  public Optional<Target> rank(int other) {
    return Optional.of(new HttpTarget(this, other));
  }

  /** Doesn't wait, so that an interrupted probe can close it too. Ranks close with their server. */
  @Override
  public void close() {
    if (rank == null) {
      vertx.close();
    }
  }

  private Reply exchange(
      HttpMethod method, String route, byte[] body, Duration timeout, Runnable sent)
      throws IOException, InterruptedException {
    String query = access.url().getRawQuery();
    RequestOptions options =
        new RequestOptions()
            .setMethod(method)
            .setAbsoluteURI(base + route + (query == null ? "" : "?" + query))
            .setServer(pinned)
            .putHeader("Content-Type", "application/json")
            .putHeader("User-Agent", "fleetwatch-probe");
    if (rank != null) {
      options.putHeader("X-data-parallel-rank", rank.toString());
    }
    if (access.apiKey() != null) {
      options.putHeader("Authorization", "Bearer " + access.apiKey());
    }
    Promise<Reply> reply = Promise.promise();
    context.runOnContext(
        start ->
            client
                .request(options)
                .compose(
                    request -> {
                      request.end(Buffer.buffer(body)).onComplete(written -> sent.run());
                      return request.response().compose(this::read);
                    })
                .onComplete(reply));
    try {
      return reply
          .future()
          .toCompletionStage()
          .toCompletableFuture()
          .get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw new IOException(
          String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()), e);
    } catch (TimeoutException e) {
      throw new IOException("no reply before the time limit", e);
    }
  }

  private Future<Reply> read(HttpClientResponse response) {
    String server =
        access.replicaHeader() == null
            ? ReplicaNames.of(response.request().connection().remoteAddress())
            : ReplicaNames.of(response.getHeader(access.replicaHeader()));
    String replica = server == null ? null : ReplicaNames.of(ranked(server));
    Promise<Reply> reply = Promise.promise();
    Buffer body = Buffer.buffer();
    Lease memory = HeapShares.UPLOADS.lease();
    reply.future().onComplete(over -> memory.close());
    response
        .exceptionHandler(reply::tryFail)
        .endHandler(
            end -> reply.tryComplete(new Reply(response.statusCode(), body.getBytes(), replica)))
        .handler(
            chunk -> {
              boolean tooLong = body.length() + chunk.length() > MAX_REPLY;
              // The buffer is copied when it grows, and at the end.
              if (!tooLong && memory.tryTake(2L * chunk.length())) {
                body.appendBuffer(chunk);
              } else if (reply.tryFail(
                  tooLong
                      ? "the reply is over " + (MAX_REPLY >> 20) + " MiB"
                      : "there is no memory left for the reply; raise the heap (-Xmx)")) {
                response.request().connection().close();
              }
            });
    return reply.future();
  }
}
