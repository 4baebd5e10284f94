package io.fleetwatch.app.real.kubernetes;

import io.fleetwatch.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes bytes to a loopback port, and can lose them without closing, as a network does. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener =
      new ServerSocket(Ports.free(), 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean cut;

  Relay(int port) throws IOException {
    var unused = threads.submit(() -> accept(port));
  }

  String url() {
    return "https://127.0.0.1:" + listener.getLocalPort();
  }

  void cut() {
    cut = true;
  }

  /** New connections work again. Those that lost bytes are reset. */
  void mend() throws IOException {
    cut = false;
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    mend();
    threads.shutdownNow();
  }

  private Void accept(int port) throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
      sockets.addAll(List.of(client, server));
      var unusedThere = threads.submit(() -> copy(client, server));
      var unusedBack = threads.submit(() -> copy(server, client));
    }
  }

  private Void copy(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      byte[] bytes = new byte[16_384];
      for (int read; (read = from.getInputStream().read(bytes)) > 0; ) {
        if (!cut) {
          to.getOutputStream().write(bytes, 0, read);
        }
      }
    }
    return null;
  }
}
