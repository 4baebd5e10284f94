package io.fleetwatch.app.web;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Arrays;

/**
 * Collects a POST's body within a memory budget. Vert.x's own handler has no budget, and would
 * parse as a form what curl labels as one.
 */
final class PostedBody {
  /** Makes the reply on a worker thread. */
  interface Handler {
    Reply handle(byte[] body, Lease memory);
  }

  private final RoutingContext context;
  private final int limit;
  private final Lease memory;
  private final Handler handler;
  private byte[] bytes = new byte[0];
  private int size;
  private boolean withWorker;

  PostedBody(RoutingContext context, int limit, MemoryBudget budget, Handler handler) {
    this.context = context;
    this.limit = limit;
    this.memory = budget.lease();
    this.handler = handler;
  }

  void collect() {
    HttpServerRequest request = context.request();
    context.addEndHandler(
        ended -> {
          // A worker still holds the body after its client has left.
          if (!withWorker) {
            release();
          }
        });
    String declared = request.getHeader("Content-Length");
    if (declared != null && !makeRoom(Long.parseLong(declared))) {
      return;
    }
    if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
      context.response().writeContinue();
    }
    request.endHandler(ended -> handOver()).handler(this::append).resume();
  }

  private void append(Buffer chunk) {
    if (makeRoom((long) size + chunk.length())) {
      chunk.getBytes(bytes, size);
      size += chunk.length();
    }
  }

  private boolean makeRoom(long needed) {
    if (needed > limit) {
      refuse(
          new ApiError(
              413,
              "The body is over the limit of %d MB. Send it in parts, or raise http.max_body_mb."
                  .formatted(limit >> 20)));
      return false;
    }
    try {
      if (needed > bytes.length) {
        resize((int) Math.min(limit, Math.max(needed, 2L * bytes.length)));
      }
      return true;
    } catch (OverBudgetException e) {
      refuse(e);
      return false;
    }
  }

  private void resize(int length) {
    if (length != bytes.length) {
      memory.take(length);
      bytes = Arrays.copyOf(bytes, length);
      memory.resize(length);
    }
  }

  private void handOver() {
    withWorker = true;
    context
        .vertx()
        .executeBlocking(
            () -> {
              try {
                resize(size);
                return handler.handle(bytes, memory.part());
              } finally {
                release();
              }
            },
            false)
        .onSuccess(reply -> reply.sendTo(context))
        .onFailure(context::fail);
  }

  /** The rest is read and dropped, since a client that is still sending would miss the reply. */
  private void refuse(RuntimeException why) {
    release();
    context.request().handler(dropped -> {}).endHandler(null).resume();
    context.fail(why);
  }

  private void release() {
    bytes = new byte[0];
    memory.close();
  }
}
