package io.fleetwatch.producers.tap;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import org.jspecify.annotations.Nullable;

/**
 * Writes chunks of a body straight to a client's socket, past Vert.x's queue and Netty's encoder.
 * Neither keeps any state between one chunk and the next, so they can take over again at any time.
 */
final class ChunkWriter {
  private static final int CRLF = 0x0d0a;
  private static final int MAX_FRAMING = 12;

  private final ChannelHandlerContext encoder;

  private ChunkWriter(ChannelHandlerContext encoder) {
    this.encoder = encoder;
  }

  /** Null if the connection has closed. */
  static @Nullable ChunkWriter to(HttpConnection client) {
    ChannelHandlerContext encoder =
        ((ConnectionBase) client).channel().pipeline().context(HttpResponseEncoder.class);
    return encoder == null ? null : new ChunkWriter(encoder);
  }

  /** Whether the client keeps up, and this is its thread. */
  boolean isReady() {
    return encoder.executor().inEventLoop() && encoder.channel().isWritable();
  }

  /** The data must not be empty, since an empty chunk ends a body. */
  void write(byte[] data) {
    ByteBuf chunk = encoder.alloc().ioBuffer(data.length + MAX_FRAMING);
    chunk.writeCharSequence(Integer.toHexString(data.length), US_ASCII);
    chunk.writeShort(CRLF).writeBytes(data).writeShort(CRLF);
    var unused = encoder.write(chunk, encoder.voidPromise());
  }

  void flush() {
    encoder.flush();
  }
}
