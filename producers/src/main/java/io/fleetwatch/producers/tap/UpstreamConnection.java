package io.fleetwatch.producers.tap;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.LastHttpContent;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Passes on what {@link ClientConnection} takes in: trailers, and a half-close. It also offers a
 * reply's body to a {@link Shortcut} before Vert.x sees it.
 */
final class UpstreamConnection extends ChannelDuplexHandler {
  /** Takes the pieces of a body that it can, and leaves the rest, and the end, to Vert.x. */
  interface Shortcut {
    /**
     * Whether it took the piece, which it must not keep.
     *
     * @param offset how much of the body came before
     */
    boolean take(ByteBuf piece, long offset);

    /** Follows the last piece that it took of one read from the socket. */
    void endOfRead();
  }

  /** Vert.x wants a limit on the wait for a reply, and the tap has none. */
  private static final Duration NO_LIMIT = Duration.ofDays(365);

  private final Channel channel;
  private @Nullable HttpClientRequest user;
  private HttpHeaders trailers = EmptyHttpHeaders.INSTANCE;
  private @Nullable Shortcut shortcut;
  private @Nullable Shortcut usedInThisRead;
  private long bodyOffset;
  private boolean requestWritten;
  private boolean halfClosing;

  private UpstreamConnection(Channel channel) {
    this.channel = channel;
  }

  /** Gives a request its connection. Returns whether an earlier request had used it. */
  static boolean lendTo(HttpClientRequest request) {
    ChannelHandlerContext vertx = ((ConnectionBase) request.connection()).channelHandlerContext();
    UpstreamConnection used = of(request);
    UpstreamConnection upstream = used != null ? used : new UpstreamConnection(vertx.channel());
    if (used == null && !vertx.isRemoved()) {
      vertx.pipeline().addBefore(vertx.name(), null, upstream);
    }
    upstream.user = request;
    upstream.trailers = EmptyHttpHeaders.INSTANCE;
    upstream.requestWritten = false;
    // A pooled connection that has just been closed has lost its handlers.
    return used != null || vertx.isRemoved();
  }

  /** Ends a request's body. */
  static Future<Void> end(HttpClientRequest request, HttpHeaders trailers) {
    UpstreamConnection upstream = of(request);
    if (upstream != null && !trailers.isEmpty()) {
      upstream.trailers = trailers;
      // With no body, Vert.x would otherwise write the head and the end as one message.
      request.write(Buffer.buffer(0));
    }
    return request.end();
  }

  /**
   * Tells the upstream that nothing follows this request. A client that has left looks just like
   * one that has half-closed, so the upstream decides whether to go on, as it would without the
   * tap.
   */
  static void halfClose(HttpClientRequest request) {
    UpstreamConnection upstream = of(request);
    // The pool lends a connection anew once a reply has arrived, perhaps before it is relayed.
    if (upstream != null && request.equals(upstream.user) && !upstream.halfClosing) {
      upstream.halfClosing = true;
      request.connection().shutdown(NO_LIMIT);
      upstream.halfCloseIfDue();
    }
  }

  /** Holds for the rest of the reply that has begun. */
  static void offerBody(HttpClientRequest request, Shortcut shortcut) {
    UpstreamConnection upstream = of(request);
    if (upstream != null && request.equals(upstream.user)) {
      upstream.shortcut = shortcut;
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    // Netty's decoder makes a plain DefaultHttpContent of every piece but the last. Testing for
    // the class is also far cheaper than testing for each of its interfaces.
    if (message instanceof DefaultHttpContent piece && !(piece instanceof DefaultLastHttpContent)) {
      long offset = bodyOffset;
      bodyOffset += piece.content().readableBytes();
      if (shortcut != null && shortcut.take(piece.content(), offset)) {
        usedInThisRead = shortcut;
        piece.release();
        return;
      }
    } else {
      shortcut = null;
      bodyOffset = 0;
    }
    context.fireChannelRead(message);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    Shortcut used = usedInThisRead;
    usedInThisRead = null;
    if (used != null) {
      used.endOfRead();
    }
    context.fireChannelReadComplete();
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (!(message instanceof LastHttpContent last)) {
      var unused = context.write(message, promise);
      return;
    }
    HttpClientRequest writer = user;
    var unused =
        context
            .write(
                trailers.isEmpty() ? last : new DefaultLastHttpContent(last.content(), trailers),
                promise.unvoid())
            .addListener(
                written -> {
                  requestWritten |= Objects.equals(writer, user);
                  halfCloseIfDue();
                });
  }

  private void halfCloseIfDue() {
    if (halfClosing && requestWritten && channel instanceof DuplexChannel duplex) {
      channel
          .eventLoop()
          .execute(
              () -> {
                var unused = duplex.shutdownOutput();
              });
    }
  }

  private static @Nullable UpstreamConnection of(HttpClientRequest request) {
    return ((ConnectionBase) request.connection())
        .channel()
        .pipeline()
        .get(UpstreamConnection.class);
  }
}
