package io.fleetwatch.producers.tap;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A response on its way to the client. Chunks that arrived in one read leave in one write, in the
 * same turn of the event loop: nothing waits, and a busy tap makes fewer system calls.
 *
 * <p>Vert.x's queues cost a token's chunk more than reading it does. So while both are empty and
 * the client keeps up, an unfiltered chunk goes from one socket to the other without them.
 */
final class Download implements UpstreamConnection.Shortcut {
  private static final int MAX_WRITE = 32 * 1024;

  interface Witness {
    /** More of the body is about to be sent to the client. */
    default void arrived() {}

    /** The client has been sent these bytes, less what the filter took out. */
    void relayed(byte[] bytes);

    /** {@code whole} is false when the upstream broke off. */
    void ended(boolean whole);
  }

  private final Context context;
  private final HttpClientResponse from;
  private final HttpServerRequest request;
  private final HttpServerResponse to;
  private final @Nullable BodyFilter filter;
  private final Witness witness;
  private final List<Buffer> arrived = new ArrayList<>();

  /** Written directly in this read. The witness hears of them only once they are sent. */
  private final List<byte[]> unflushed = new ArrayList<>();

  private @Nullable ChunkWriter direct;

  /** The latest write through Vert.x, which a direct one must not overtake. */
  private Future<Void> written = Future.succeededFuture();

  private long received;
  private int arrivedBytes;
  private boolean over;

  Download(
      Context context,
      HttpClientResponse from,
      HttpServerRequest request,
      @Nullable BodyFilter filter,
      Witness witness) {
    this.context = context;
    this.from = from;
    this.request = request;
    this.to = request.response();
    this.filter = filter;
    this.witness = witness;
  }

  void start() {
    to.setStatusCode(from.statusCode()).setStatusMessage(from.statusMessage());
    Headers.copy(from.headers(), to.headers());
    if (filter != null) {
      to.headers().remove(HttpHeaders.CONTENT_LENGTH);
    }
    boolean sized = to.headers().contains(HttpHeaders.CONTENT_LENGTH);
    if (!sized && !hasBody()) {
      // Vert.x would add a length of zero, which a cache takes for that of the body it holds.
      to.headersEndHandler(ready -> to.headers().remove(HttpHeaders.CONTENT_LENGTH));
    } else if (!sized) {
      to.setChunked(true);
      if (to.isChunked()) {
        // A client's timeout for headers must not run on while the first token is computed.
        written = to.writeHead();
        if (filter == null) {
          direct = ChunkWriter.to(request.connection());
          UpstreamConnection.offerBody(from.request(), this);
        }
      }
    }
    to.drainHandler(drained -> from.resume());
    from.handler(this::chunk).endHandler(end -> end()).exceptionHandler(failure -> breakOff());
  }

  /** The client has gone. */
  void abandon() {
    over = true;
    arrived.clear();
  }

  @Override
  public boolean take(ByteBuf piece, long offset) {
    boolean nothingQueued = offset == received && arrivedBytes == 0 && written.succeeded();
    if (over || direct == null || !direct.isReady() || !nothingQueued || !piece.isReadable()) {
      return false;
    }
    witness.arrived();
    byte[] bytes = ByteBufUtil.getBytes(piece);
    received += bytes.length;
    direct.write(bytes);
    unflushed.add(bytes);
    return true;
  }

  @Override
  public void endOfRead() {
    if (direct != null && !unflushed.isEmpty()) {
      direct.flush();
      unflushed.forEach(witness::relayed);
      unflushed.clear();
    }
  }

  private boolean hasBody() {
    int status = from.statusCode();
    return !request.method().equals(HttpMethod.HEAD) && status != 204 && status != 304;
  }

  private void chunk(Buffer chunk) {
    if (over) {
      return;
    }
    received += chunk.length();
    arrived.add(chunk);
    arrivedBytes += chunk.length();
    if (arrivedBytes >= MAX_WRITE) {
      flush();
    } else if (arrived.size() == 1) {
      context.runOnContext(afterThisRead -> flush());
    }
  }

  private void flush() {
    endOfRead();
    if (arrived.isEmpty()) {
      return;
    }
    witness.arrived();
    byte[] bytes = new byte[arrivedBytes];
    int at = 0;
    for (Buffer chunk : arrived) {
      chunk.getBytes(bytes, at);
      at += chunk.length();
    }
    Buffer out =
        filter != null
            ? Buffer.buffer(filter.apply(bytes))
            : arrived.size() == 1 ? arrived.get(0) : Buffer.buffer(bytes);
    arrived.clear();
    arrivedBytes = 0;
    if (out.length() > 0) {
      written = to.write(out);
      if (!to.ended() && !to.closed() && to.writeQueueFull()) {
        from.pause();
      }
    }
    witness.relayed(bytes);
  }

  private void end() {
    flush();
    if (over) {
      return;
    }
    over = true;
    if (!from.trailers().isEmpty()) {
      to.trailers().addAll(from.trailers());
    }
    boolean endsWithConnection =
        request.version() == HttpVersion.HTTP_1_0
            && !to.headers().contains(HttpHeaders.CONTENT_LENGTH);
    to.end(Buffer.buffer(filter == null ? new byte[0] : filter.end()));
    if (endsWithConnection) {
      request.connection().close();
    }
    witness.ended(true);
  }

  /** Closing without the body's proper end is how the client learns that it is incomplete. */
  private void breakOff() {
    flush();
    if (!over) {
      over = true;
      witness.ended(false);
      request.connection().close();
    }
  }
}
