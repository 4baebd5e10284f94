package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.tap.TapMetrics.Unread;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import io.netty.handler.codec.compression.Zstd;
import io.netty.handler.codec.compression.ZstdDecoder;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.Nullable;

/** Undoes a body's content coding for the tap's own reading. The client gets the coded bytes. */
interface ContentDecoder {
  String IDENTITY = "identity";

  void feed(byte[] coded);

  /** The body is complete. */
  default void end() {}

  /** Frees native memory, whether or not the body was complete. Never throws. */
  default void close() {}

  /** The most of its output that a coding may make its decoder remember. */
  private static long largestWindow(String coding) {
    return switch (coding) {
      case IDENTITY -> 0;
      case "zstd" -> 128 << 20;
      case "br" -> 16 << 20;
      default -> 32 << 10;
    };
  }

  /** {@code out} may throw to stop the decoding, and the caller of the decoder gets that. */
  static ContentDecoder of(String coding, Lease memory, Consumer<byte[]> out) {
    Lease window = memory.part();
    Consumer<byte[]> plain =
        part -> {
          window.resize(Math.min(largestWindow(coding), window.held() + part.length));
          out.accept(part);
        };
    if (coding.equals("zstd") && Zstd.isAvailable()) {
      return new Incremental(new ZstdDecoder(), plain);
    }
    return switch (coding) {
      case IDENTITY -> plain::accept;
      case "gzip", "x-gzip" -> new Incremental(new JdkZlibDecoder(true, 0), plain);
      case "deflate" -> new Incremental(new JdkZlibDecoder(ZlibWrapper.ZLIB_OR_NONE, 0), plain);
      case "br" -> new Brotli(memory, plain);
      default -> throw new UnreadException(Unread.ENCODING);
    };
  }

  /** Runs one of Netty's decoders outside a connection. */
  final class Incremental implements ContentDecoder {
    private final EmbeddedChannel channel;
    private @Nullable Throwable failure;
    private boolean closed;

    private Incremental(ChannelHandler decoder, Consumer<byte[]> plain) {
      channel =
          new EmbeddedChannel(
              decoder,
              new SimpleChannelInboundHandler<ByteBuf>() {
                @Override
                protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                  if (failure == null && !closed) {
                    plain.accept(ByteBufUtil.getBytes(bytes));
                  }
                }

                @Override
                public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                  failure = failure == null ? cause : failure;
                }
              });
      channel.config().setAllocator(new UnpooledByteBufAllocator(false));
    }

    @Override
    public void feed(byte[] coded) {
      channel.writeInbound(Unpooled.wrappedBuffer(coded));
      if (failure != null) {
        throw failure instanceof RuntimeException e ? e : new IllegalStateException(failure);
      }
    }

    @Override
    public void close() {
      closed = true;
      channel.finishAndReleaseAll();
    }
  }

  /** Brotli's pure-Java decoder can only pull, so it runs once the body is there. */
  final class Brotli implements ContentDecoder {
    private final KeptBody body = new KeptBody();
    private final Lease memory;
    private final Consumer<byte[]> plain;

    private Brotli(Lease memory, Consumer<byte[]> plain) {
      this.memory = memory;
      this.plain = plain;
    }

    @Override
    public void feed(byte[] coded) {
      memory.take(KeptBody.heapSize(coded.length));
      body.add(Buffer.buffer(coded));
    }

    @Override
    public void end() {
      try (InputStream in = new BrotliInputStream(body.open())) {
        for (byte[] part = in.readNBytes(1 << 16); part.length > 0; part = in.readNBytes(1 << 16)) {
          plain.accept(part);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
