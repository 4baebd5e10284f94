package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.memory.Lease;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request's body on its way upstream. While it fits, a copy is kept, so that it can be read and
 * sent again.
 */
final class Upload {
  private final HttpServerRequest request;
  private final ClientConnection.Turn turn;
  private final Lease memory;
  private final int limit;

  /** The whole body so far while {@link #intact}; after that, only what is still to be sent. */
  private KeptBody kept = new KeptBody();

  private boolean intact = true;
  private Future<Void> written = Future.succeededFuture();
  private boolean ended;
  private boolean discarding;
  private @Nullable HttpClientRequest target;
  private @Nullable Consumer<@Nullable KeptBody> whenRead;

  /** {@code whenRead} is told once: the whole body, or null as soon as it proves too large. */
  Upload(
      HttpServerRequest request,
      ClientConnection.Turn turn,
      Lease memory,
      int limit,
      Consumer<@Nullable KeptBody> whenRead) {
    this.turn = turn;
    this.request = request;
    this.memory = memory;
    this.limit = limit;
    this.whenRead = whenRead;
  }

  void start() {
    request.handler(this::chunk).endHandler(end -> end());
  }

  boolean ended() {
    return ended;
  }

  boolean canResend() {
    return intact;
  }

  /** Sends what has arrived, and the rest as it arrives. */
  void sendTo(HttpClientRequest upstream) {
    target = upstream;
    upstream.setChunked(request.headers().contains(HttpHeaders.TRANSFER_ENCODING));
    kept.pieces().forEach(piece -> written = upstream.write(piece));
    if (ended) {
      UpstreamConnection.end(upstream, turn.trailers());
    } else {
      upstream.drainHandler(drained -> request.resume());
      if (kept.length() == 0 && request.headers().contains(HttpHeaders.EXPECT)) {
        upstream.continueHandler(go -> request.response().writeContinue()).writeHead();
      }
      request.resume();
    }
    if (!intact) {
      forget();
    }
  }

  /** Holds further bytes back until the next {@link #sendTo}. */
  void detach() {
    target = null;
  }

  /** Gives up the copy of a body that has been sent. */
  void forget() {
    intact = false;
    kept = new KeptBody();
    // Pieces that the upstream has not yet taken are still in memory.
    written.onComplete(sent -> memory.close());
  }

  /** Reads the rest into nothing, so that the client gets to see an early answer. */
  void discard() {
    discarding = true;
    whenRead = null;
    forget();
    if (!ended) {
      request.resume();
    }
  }

  private void chunk(Buffer chunk) {
    if (discarding) {
      return;
    }
    intact = intact && hasRoomFor(chunk);
    if (intact || target == null) {
      kept.add(chunk);
    } else if (kept.length() > 0) {
      forget();
    }
    if (target != null) {
      target.write(chunk);
    }
    if (target == null ? !intact : target.writeQueueFull()) {
      request.pause();
    }
    if (!intact) {
      tell(null);
    }
  }

  private boolean hasRoomFor(Buffer chunk) {
    return chunk.length() <= limit - kept.length()
        && memory.tryTake(KeptBody.heapSize(chunk.length()));
  }

  private void end() {
    ended = true;
    if (target != null && !discarding) {
      UpstreamConnection.end(target, turn.trailers());
    }
    tell(intact ? kept : null);
  }

  private void tell(@Nullable KeptBody body) {
    Consumer<@Nullable KeptBody> listener = whenRead;
    whenRead = null;
    if (listener != null) {
      listener.accept(body);
    }
  }
}
