package io.fleetwatch.app.production;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.protocol.ApiKeys;

/** One instance's network to the brokers: a proxy on loopback that passes whole Kafka frames. */
final class BrokerLink implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<ServerSocket> listeners = new CopyOnWriteArrayList<>();
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final Set<ApiKeys> toLose = ConcurrentHashMap.newKeySet();
  private final AtomicInteger held = new AtomicInteger();
  private final AtomicInteger slowedCommits = new AtomicInteger();
  private final AtomicInteger lostReplies = new AtomicInteger();
  private volatile CountDownLatch healed = new CountDownLatch(0);
  private volatile Duration delay = Duration.ZERO;

  /** Returns the port that leads to a broker's. */
  int leadTo(int brokerPort) {
    try {
      ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
      listeners.add(listener);
      threads.execute(() -> accept(listener, brokerPort));
      return listener.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Nothing passes either way, and neither end is told. */
  void partition() {
    held.set(0);
    healed = new CountDownLatch(1);
  }

  int heldFrames() {
    return held.get();
  }

  /** What was held arrives late. */
  void heal() {
    healed.countDown();
  }

  /** Ends every connection. What was held never arrives. */
  void reset() {
    connections.forEach(Connection::close);
  }

  /** For every frame, each way. */
  void delay(Duration delay) {
    slowedCommits.set(0);
    this.delay = delay;
  }

  int slowedCommits() {
    return slowedCommits.get();
  }

  /** The broker carries out the next request of each kind, and its reply breaks the connection. */
  void loseReplies(Set<ApiKeys> kinds) {
    lostReplies.set(0);
    toLose.addAll(kinds);
  }

  boolean hasRepliesToLose() {
    return !toLose.isEmpty();
  }

  int lostReplies() {
    return lostReplies.get();
  }

  @Override
  public void close() {
    listeners.forEach(BrokerLink::closeSocket);
    reset();
    threads.shutdownNow();
  }

  private void accept(ServerSocket listener, int brokerPort) {
    while (!listener.isClosed()) {
      Socket client = null;
      try {
        client = listener.accept();
        Connection connection =
            new Connection(client, new Socket(InetAddress.getLoopbackAddress(), brokerPort));
        connections.add(connection);
        threads.execute(() -> connection.pump(true));
        threads.execute(() -> connection.pump(false));
      } catch (IOException brokerIsDown) {
        if (client != null) {
          closeSocket(client);
        }
      }
    }
  }

  private static void closeSocket(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Connection {
    private final Socket client;
    private final Socket broker;
    private volatile boolean losesReply;

    Connection(Socket client, Socket broker) {
      this.client = client;
      this.broker = broker;
    }

    void pump(boolean requests) {
      Socket to = requests ? broker : client;
      try {
        to.setTcpNoDelay(true);
        var from =
            new DataInputStream(
                new BufferedInputStream((requests ? client : broker).getInputStream()));
        while (true) {
          int size = from.readInt();
          ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + size).putInt(size);
          from.readFully(frame.array(), Integer.BYTES, size);
          if (requests) {
            note(ApiKeys.forId(frame.getShort()));
          } else if (losesReply) {
            lostReplies.incrementAndGet();
            return;
          }
          hinder();
          to.getOutputStream().write(frame.array());
        }
      } catch (IOException | InterruptedException ended) {
        // Either end may hang up at any time.
      } finally {
        close();
      }
    }

    void close() {
      connections.remove(this);
      closeSocket(client);
      closeSocket(broker);
    }

    private void note(ApiKeys request) {
      if (toLose.remove(request)) {
        losesReply = true;
      }
      if (request == ApiKeys.END_TXN && !delay.isZero()) {
        slowedCommits.incrementAndGet();
      }
    }

    private void hinder() throws InterruptedException {
      CountDownLatch gate = healed;
      if (gate.getCount() > 0) {
        held.incrementAndGet();
        gate.await();
      }
      if (!delay.isZero()) {
        Thread.sleep(delay.toMillis());
      }
    }
  }
}
