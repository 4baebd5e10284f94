package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.ReplicaNames;
import io.fleetwatch.producers.exchanges.UnreadableException;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.producers.tap.ReadingBacklog.Piece;
import io.fleetwatch.producers.tap.TapMetrics.Unread;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SocketAddress;
import java.time.Instant;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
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
  private final ScheduledExecutorService eventLoop;
  private final Lease memory;
  private final ReadingBacklog backlog;
  private @Nullable ExchangeRequest request;
  private @Nullable ExchangeReader reader;
  private @Nullable ContentDecoder decoder;

  private @Nullable String requestId;

  /** When the upstream last spoke, in epoch milliseconds. */
  private long heard;

  /**
   * When it said what is being read, which is the time of a record. The time of reading would be
   * after the client has its reply, and so perhaps after the start of that client's next request.
   */
  private Instant said = Instant.EPOCH;

  private long decoded;
  private int ticks;
  private boolean bodyBegan;
  private boolean serverFailed;
  private boolean over;

  /** {@code body} is null if it was too large to keep. */
  Observation(
      Observer observer,
      ScheduledExecutorService eventLoop,
      MultiMap headers,
      @Nullable KeptBody body,
      Lease memory) {
    this.eventLoop = eventLoop;
    this.backlog = new ReadingBacklog(memory);
    this.memory = memory;
    this.observer = observer;
    guard(() -> request = parse(headers, body));
  }

  /** Null if it could not be read. */
  @Nullable ExchangeRequest request() {
    return request;
  }

  /** The upstream is going to get this request in place of the last. */
  void replaceRequest(ExchangeRequest other) {
    request = over ? null : other;
  }

  /** The request will be sent again, perhaps to another replica, as a new exchange. */
  void withdraw() {
    said = observer.now();
    endReader();
    reader = null;
  }

  void sent(SocketAddress peer) {
    guard(
        () -> {
          if (request != null && reader == null) {
            said = observer.now();
            reader = observer.reader(request, peer, () -> said, this::publish, memory);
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
    said = observer.now();
    guard(
        () -> {
          String replicaHeader = observer.replicaHeader();
          if (replicaHeader != null) {
            current.replica(ReplicaNames.of(headers.get(replicaHeader)));
          }
          current.status(status);
          if (status / 100 == 2) {
            String coding = Headers.coding(headers);
            decoder = ContentDecoder.of(coding, memory, plain -> read(current, plain));
          }
        });
  }

  /** More of the body has come, and the client has not been sent it yet. */
  void arrived() {
    heard = observer.nowMillis();
  }

  /** Whether a reply that began well reported an error. Known after the {@link #end}. */
  boolean serverFailed() {
    return serverFailed;
  }

  /** The first piece is read at once, since it may announce the request to its neighbours. */
  void feed(byte[] bytes) {
    boolean first = !bodyBegan;
    bodyBegan = true;
    if (over) {
      return;
    }
    boolean alreadyDue = !backlog.isEmpty();
    if (!backlog.add(new Piece(bytes, heard)) || first) {
      catchUp();
    } else if (!alreadyDue) {
      var unused =
          eventLoop.schedule(
              this::catchUp, ReadingBacklog.MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    }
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
    catchUp();
    if (!whole && !bodyBegan) {
      said = observer.now();
    }
    guard(
        () -> {
          if (whole && decoder != null) {
            decoder.end();
          }
          if (reader != null) {
            reader.end();
            serverFailed = reader.serverFailed();
            if (whole && reader.fault().isPresent()) {
              observer.unread(reader.isUnrecognised() ? Unread.UNRECOGNISED : Unread.MALFORMED);
            }
          }
        });
    release();
  }

  private void catchUp() {
    guard(() -> backlog.drain(this::decode));
  }

  private void decode(Piece piece) {
    said = Instant.ofEpochMilli(piece.heard());
    if (decoder != null) {
      decoder.feed(piece.bytes());
    }
  }

  private void publish(TokenBatch batch) {
    String serversId = requestId == null && reader != null ? reader.requestId() : null;
    if (serversId != null) {
      requestId = observer.distinct(serversId, batch.getExchangeId());
    }
    batch.setRequestId(requestId);
    observer.publish(batch);
  }

  private void read(ExchangeReader current, byte[] plain) {
    decoded += plain.length;
    if (decoded > MAX_DECODED) {
      throw new UnreadException(Unread.TOO_LARGE);
    }
    current.feed(plain);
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
      observer.unread(reason(e));
      endReader();
      release();
    }
  }

  private static Unread reason(Throwable trouble) {
    if (trouble instanceof UnreadException known) {
      return known.reason();
    }
    return trouble instanceof OverBudgetException ? Unread.TOO_LARGE : Unread.MALFORMED;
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
    request = null;
    memory.close();
    if (decoder != null) {
      decoder.close();
      decoder = null;
    }
  }

  private ExchangeRequest parse(MultiMap headers, @Nullable KeptBody body)
      throws UnreadableException {
    if (body == null) {
      throw new UnreadException(Unread.TOO_LARGE);
    }
    String coding = Headers.coding(headers);
    try (Lease scratch = memory.part()) {
      KeptBody plain =
          coding.equals(ContentDecoder.IDENTITY) ? body : decoded(coding, body, scratch);
      return ExchangeRequest.parse(plain.open(), memory);
    }
  }

  private static KeptBody decoded(String coding, KeptBody body, Lease scratch) {
    KeptBody plain = new KeptBody();
    ContentDecoder decoder =
        ContentDecoder.of(
            coding,
            scratch,
            part -> {
              if (plain.length() + part.length > Observer.MAX_REQUEST) {
                throw new UnreadException(Unread.TOO_LARGE);
              }
              scratch.take(KeptBody.heapSize(part.length));
              plain.add(Buffer.buffer(part));
            });
    try {
      body.pieces().forEach(piece -> decoder.feed(piece.getBytes()));
      decoder.end();
    } finally {
      decoder.close();
    }
    return plain;
  }
}
