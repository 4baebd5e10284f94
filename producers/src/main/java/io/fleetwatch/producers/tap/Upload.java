package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.memory.MemoryBudget;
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
  private final MemoryBudget memory;
  private final int limit;

  /** The whole body so far while {@link #intact}; after that, only what is still to be sent. */
  private Buffer kept = Buffer.buffer(0);

  private boolean intact = true;
  private int taken;
  private boolean ended;
  private boolean discarding;
  private @Nullable HttpClientRequest target;
  private @Nullable Consumer<@Nullable Buffer> whenRead;

  /** {@code whenRead} is told once: the whole body, or null as soon as it proves too large. */
  Upload(
      HttpServerRequest request,
      MemoryBudget memory,
      int limit,
      Consumer<@Nullable Buffer> whenRead) {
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
    if (kept.length() > 0 && ended) {
      upstream.end(kept);
    } else if (ended) {
      upstream.end();
    } else {
      upstream.drainHandler(drained -> request.resume());
      if (kept.length() > 0) {
        upstream.write(kept);
      } else if (request.headers().contains(HttpHeaders.EXPECT)) {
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
    kept = Buffer.buffer(0);
    memory.giveBack(taken);
    taken = 0;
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
    intact = intact && chunk.length() <= limit - taken && memory.tryTake(chunk.length());
    if (intact) {
      taken += chunk.length();
    }
    if (intact || target == null) {
      kept.appendBuffer(chunk);
    } else {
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

  private void end() {
    ended = true;
    if (target != null && !discarding) {
      target.end();
    }
    tell(intact ? kept : null);
  }

  private void tell(@Nullable Buffer body) {
    Consumer<@Nullable Buffer> listener = whenRead;
    whenRead = null;
    if (listener != null) {
      listener.accept(body);
    }
  }
}
