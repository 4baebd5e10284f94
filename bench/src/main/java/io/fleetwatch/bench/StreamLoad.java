package io.fleetwatch.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Both ends of streamed chats, on one thread: the clients before a proxy and the server behind it.
 * A stream's next chunk is written when its last has arrived. Each chunk therefore travels alone,
 * as it does from a model, where a server that wrote flat out would hand the proxy dozens at a
 * read.
 */
final class StreamLoad implements AutoCloseable {
  private static final Pattern STREAM = Pattern.compile("(?i)x-stream: (\\d+)");
  private static final byte[] HEAD =
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
          .getBytes(US_ASCII);
  private static final long END_OF_BODY = 0x300d0a0d0aL;
  private static final int END_OF_EVENT = 0x0a0a;
  private static final int STALL_MILLIS = 60_000;

  /**
   * What a spell of load came to.
   *
   * @param bad how many of the chunks held a violation
   * @param millis how long each took from server to client, when there was a single stream
   * @param lastBad when the last bad one left the server, by {@link System#nanoTime}
   */
  record Result(long chunks, long bad, double seconds, Samples millis, long lastBad) {}

  /** A connection's other end, told of the bytes that arrive. */
  private interface Peer {
    void read(ByteBuffer bytes) throws IOException;
  }

  private final ServerSocketChannel server = ServerSocketChannel.open();
  private final Selector selector = Selector.open();
  private final ByteBuffer in = ByteBuffer.allocate(64 * 1024);
  private final List<Stream> streams = new ArrayList<>();
  private final List<byte[]> events = new ArrayList<>();
  private String model = "";
  private byte[] badEvent = {};
  private int badEvery;
  private Samples millis = new Samples();
  private long deadline;
  private long chunks;
  private long bad;
  private long lastBad;
  private int active;

  StreamLoad() throws IOException {
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
    server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
  }

  /** Where a proxy finds the server. */
  int port() {
    return server.socket().getLocalPort();
  }

  /** Sets what the server says: the model's name, and that one chunk in so many is bad. */
  void serve(String model, int badEvery) {
    this.model = model;
    this.badEvery = badEvery;
    SplittableRandom random = new SplittableRandom(1);
    events.clear();
    for (int i = 0; i < ChatExchange.TOKENS; i++) {
      events.add(chunked(ChatExchange.event(model, random, false), ""));
    }
    badEvent = chunked(ChatExchange.event(model, random, true), "");
  }

  /** Keeps streams going through a port, and starts no new reply after {@code length}. */
  Result run(int port, int count, Duration length) throws IOException {
    millis = new Samples();
    chunks = 0;
    bad = 0;
    streams.clear();
    InetSocketAddress proxy = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    for (active = 0; active < count; active++) {
      streams.add(new Stream(SocketChannel.open(proxy), active));
    }
    long start = System.nanoTime();
    deadline = start + length.toNanos();
    for (Stream stream : streams) {
      stream.ask();
    }
    while (active > 0) {
      if (selector.select(STALL_MILLIS) == 0) {
        throw new IOException("The streams through port " + port + " have stalled");
      }
      for (SelectionKey key : selector.selectedKeys()) {
        handle(key);
      }
      selector.selectedKeys().clear();
    }
    return new Result(chunks, bad, (System.nanoTime() - start) / 1e9, millis, lastBad);
  }

  private void handle(SelectionKey key) throws IOException {
    if (key.isAcceptable()) {
      for (SocketChannel accepted; (accepted = server.accept()) != null; ) {
        listen(accepted, requests(accepted));
      }
    } else if (((SocketChannel) key.channel()).read(in.clear()) < 0) {
      key.channel().close();
    } else {
      ((Peer) key.attachment()).read(in.flip());
    }
  }

  private Peer requests(SocketChannel connection) {
    StringBuilder request = new StringBuilder();
    return bytes -> {
      request.append(US_ASCII.decode(bytes));
      Matcher stream = STREAM.matcher(request);
      if (request.indexOf("\"stream\":true}") >= 0 && stream.find()) {
        streams.get(Integer.parseInt(stream.group(1))).answer(connection);
        request.setLength(0);
      }
    };
  }

  private void listen(SocketChannel channel, Peer peer) throws IOException {
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, peer);
  }

  /** Nothing is written while earlier bytes are unread, so a socket always has room. */
  private static void write(SocketChannel channel, byte[] bytes) throws IOException {
    if (channel.write(ByteBuffer.wrap(bytes)) < bytes.length) {
      throw new IOException("A socket's buffer is full");
    }
  }

  private static byte[] chunked(String text, String after) {
    return "%x\r\n%s\r\n%s".formatted(text.length(), text, after).getBytes(US_ASCII);
  }

  @Override
  public void close() throws IOException {
    for (SelectionKey key : List.copyOf(selector.keys())) {
      key.channel().close();
    }
    selector.close();
  }

  private final class Stream implements Peer {
    private final SocketChannel client;
    private final byte[] request;
    private @Nullable SocketChannel upstream;
    private int position;
    private long tail;
    private long written;

    Stream(SocketChannel client, int number) throws IOException {
      this.client = client;
      String body = ChatExchange.request(model, true);
      request =
          """
          POST /v1/chat/completions HTTP/1.1\r
          Host: 127.0.0.1\r
          X-Stream: %d\r
          Content-Type: application/json\r
          Content-Length: %d\r
          \r
          %s"""
              .formatted(number, body.length(), body)
              .getBytes(US_ASCII);
      listen(client, this);
    }

    void ask() throws IOException {
      position = 0;
      write(client, request);
    }

    void answer(SocketChannel connection) throws IOException {
      upstream = connection;
      write(connection, HEAD);
      next(connection);
    }

    @Override
    public void read(ByteBuffer bytes) throws IOException {
      // One event is in flight at a time, so it can only end in the last few bytes of a read.
      boolean eventEnded = false;
      for (int i = Math.max(0, bytes.limit() - Long.BYTES); i < bytes.limit(); i++) {
        tail = (tail << 8) | (bytes.get(i) & 0xff);
        eventEnded |= (tail & 0xffff) == END_OF_EVENT;
      }
      if (position <= ChatExchange.TOKENS && eventEnded && upstream != null) {
        if (streams.size() == 1) {
          millis.add((System.nanoTime() - written) / 1e6);
        }
        next(upstream);
      } else if (position > ChatExchange.TOKENS && (tail & 0xffffffffffL) == END_OF_BODY) {
        if (System.nanoTime() < deadline) {
          ask();
        } else {
          client.close();
          active--;
        }
      }
    }

    private void next(SocketChannel connection) throws IOException {
      written = System.nanoTime();
      if (position == ChatExchange.TOKENS) {
        write(connection, chunked(ChatExchange.lastEvents(model), "0\r\n\r\n"));
      } else if (++chunks % badEvery == 0) {
        bad++;
        lastBad = written;
        write(connection, badEvent);
      } else {
        write(connection, events.get(position));
      }
      position++;
    }
  }
}
