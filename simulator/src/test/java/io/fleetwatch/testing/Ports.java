package io.fleetwatch.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Ports that stay free until a test binds them, though other test JVMs run beside this one. They
 * lie below those that the system hands out, in blocks that a JVM claims by holding the first.
 */
public final class Ports {
  private static final int FIRST = 20_000;
  private static final int END = 32_000;
  private static final int BLOCK = 100;

  private static int next = FIRST;

  private Ports() {}

  public static synchronized int free() {
    while (next < END) {
      int port = next++;
      boolean claim = port % BLOCK == 0;
      try {
        ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        if (!claim) {
          socket.close();
          return port;
        }
        Scratch.atExit(() -> release(socket));
      } catch (IOException taken) {
        next = claim ? port + BLOCK : next;
      }
    }
    throw new IllegalStateException("No port is free from " + FIRST + " to " + END);
  }

  private static void release(ServerSocket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
