package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.ReplicaNames;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.tap.TapMetrics.Unread;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SocketAddress;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reading of one exchange. No method throws: the first trouble is counted, what was read before
 * it is published, and the rest goes by unread.
 */
final class Observation {
  private static final Logger LOG = LoggerFactory.getLogger(Observation.class);
  private static final int TICKS_PER_FLUSH = 5;

  /** A small compressed body can stand for more than an event loop has time for. */
  private static final long MAX_DECODED = 256 << 20;

  private interface Step {
    void run() throws UnreadableException;
  }

  private final Observer observer;
  private @Nullable ExchangeRequest request;
  private @Nullable ExchangeReader reader;
  private @Nullable ContentDecoder decoder;
  private boolean decoderHoldsBack;
  private long coded;
  private long decoded;
  private long held;
  private int ticks;
  private boolean over;

  /** {@code body} is null if it was too large to keep. */
  Observation(Observer observer, MultiMap headers, @Nullable Buffer body) {
    this.observer = observer;
    guard(() -> request = ExchangeRequest.parse(plain(headers, body)));
  }

  /** Null if it could not be read. */
  @Nullable ExchangeRequest request() {
    return request;
  }

  /** The upstream is going to get this request in place of the last. */
  void replaceRequest(ExchangeRequest other) {
    request = other;
  }

  /** The request will be sent again, perhaps to another replica, as a new exchange. */
  void withdraw() {
    endReader();
    reader = null;
  }

  void sent(SocketAddress peer) {
    guard(
        () -> {
          if (request != null && reader == null) {
            reader = observer.reader(request, peer);
            if (observer.replicaHeader() == null) {
              reader.announce();
            }
          }
        });
  }

  void answered(int status, MultiMap headers) {
    ExchangeReader current = reader;
    if (current == null) {
      return;
    }
    guard(
        () -> {
          String replicaHeader = observer.replicaHeader();
          if (replicaHeader != null) {
            current.replica(ReplicaNames.of(headers.get(replicaHeader)));
          }
          if (status / 100 == 2) {
            String coding = Headers.coding(headers);
            decoderHoldsBack = ContentDecoder.holdsBack(coding);
            decoder = ContentDecoder.of(coding, plain -> read(current, plain));
          }
        });
  }

  void feed(byte[] bytes) {
    guard(
        () -> {
          if (decoder != null) {
            coded += bytes.length;
            decoder.feed(bytes);
            settleMemory();
          }
        });
  }

  /** Called every second. */
  void tick() {
    guard(
        () -> {
          if (reader != null && ++ticks % TICKS_PER_FLUSH == 0) {
            reader.flush();
          }
        });
  }

  /** {@code whole} is false if the reply was cut off, which is not the body's fault. */
  void end(boolean whole) {
    guard(
        () -> {
          if (whole && decoder != null) {
            decoder.end();
          }
          if (reader != null) {
            reader.end();
            if (whole && reader.fault().isPresent()) {
              observer.unread(Unread.MALFORMED);
            }
          }
        });
    release();
  }

  private void read(ExchangeReader current, byte[] plain) {
    decoded += plain.length;
    if (decoded > MAX_DECODED) {
      throw new UnreadException(Unread.TOO_LARGE);
    }
    current.feed(plain);
    settleMemory();
  }

  private void settleMemory() {
    long needed = (reader == null ? 0 : reader.buffered()) + (decoderHoldsBack ? coded : 0);
    if (needed > held) {
      if (!observer.memory().tryTake(needed - held)) {
        throw new UnreadException(Unread.TOO_LARGE);
      }
      held = needed;
    }
  }

  private void guard(Step step) {
    if (over) {
      return;
    }
    try {
      step.run();
    } catch (UnreadableException | RuntimeException | Error e) {
      // Only the class, since a message could quote a prompt.
      LOG.debug("An exchange goes unread: cause={}", e.getClass().getName());
      observer.unread(e instanceof UnreadException known ? known.reason() : Unread.MALFORMED);
      endReader();
      release();
    }
  }

  private void endReader() {
    try {
      if (reader != null) {
        reader.end();
      }
    } catch (RuntimeException | Error e) {
      LOG.debug("An exchange's last record is lost: cause={}", e.getClass().getName());
    }
  }

  private void release() {
    over = true;
    reader = null;
    observer.memory().giveBack(held);
    held = 0;
    if (decoder != null) {
      decoder.close();
      decoder = null;
    }
  }

  private static byte[] plain(MultiMap headers, @Nullable Buffer body) {
    if (body == null) {
      throw new UnreadException(Unread.TOO_LARGE);
    }
    String coding = Headers.coding(headers);
    if (coding.equals(ContentDecoder.IDENTITY)) {
      return body.getBytes();
    }
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    ContentDecoder decoder =
        ContentDecoder.of(
            coding,
            part -> {
              if (plain.size() + part.length > Observer.MAX_REQUEST) {
                throw new UnreadException(Unread.TOO_LARGE);
              }
              plain.writeBytes(part);
            });
    try {
      decoder.feed(body.getBytes());
      decoder.end();
    } finally {
      decoder.close();
    }
    return plain.toByteArray();
  }
}
