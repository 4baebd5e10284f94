package io.fleetwatch.producers.tap;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Two things on a client's connection that Vert.x has no API for: a request's trailers, and a
 * client that stops sending and still waits for its reply. Lives on one event loop.
 */
final class ClientConnection extends ChannelInboundHandlerAdapter {
  /** One request's use of the connection. A client may send the next before this is answered. */
  final class Turn {
    private HttpHeaders trailers = EmptyHttpHeaders.INSTANCE;
    private Runnable onHalfClose = connection::close;

    ScheduledExecutorService eventLoop() {
      return channel.eventLoop();
    }

    /** Empty until the body has ended. */
    HttpHeaders trailers() {
      return trailers;
    }

    /** Keeps the connection open for the reply if the client ends its side after this request. */
    void onHalfClose(Runnable listener) {
      onHalfClose = listener;
    }

    /** The reply has been written. */
    void end() {
      if (current == this) {
        current = null;
        settleSoon();
      }
    }
  }

  private final HttpConnection connection;
  private final Channel channel;
  private final Deque<Turn> waiting = new ArrayDeque<>();
  private @Nullable Turn arriving;
  private @Nullable Turn current;
  private boolean halfClosed;

  private ClientConnection(HttpConnection connection, Channel channel) {
    this.connection = connection;
    this.channel = channel;
  }

  static void attachTo(HttpConnection connection) {
    ChannelHandlerContext vertx = ((ConnectionBase) connection).channelHandlerContext();
    vertx.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    vertx
        .pipeline()
        .addBefore(vertx.name(), null, new ClientConnection(connection, vertx.channel()));
  }

  /** Call it once for each request, as Vert.x hands it over. */
  static Turn nextTurn(HttpConnection connection) {
    ClientConnection client =
        ((ConnectionBase) connection).channel().pipeline().get(ClientConnection.class);
    Turn turn = client.waiting.remove();
    client.current = turn;
    client.settleSoon();
    return turn;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest) {
      arriving = new Turn();
      waiting.add(arriving);
    }
    if (message instanceof LastHttpContent last && arriving != null) {
      arriving.trailers = last.trailingHeaders();
      arriving = null;
    }
    context.fireChannelRead(message);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      halfClosed = true;
      settleSoon();
    }
    context.fireUserEventTriggered(event);
  }

  /** After the caller has finished beginning or ending its turn. */
  private void settleSoon() {
    if (halfClosed) {
      channel.eventLoop().execute(this::settle);
    }
  }

  private void settle() {
    if (arriving != null || (current == null && waiting.isEmpty())) {
      connection.close();
    } else if (current != null && waiting.isEmpty()) {
      current.onHalfClose.run();
    }
  }
}
