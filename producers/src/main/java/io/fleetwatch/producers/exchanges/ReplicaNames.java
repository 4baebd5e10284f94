package io.fleetwatch.producers.exchanges;

import io.vertx.core.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** How a replica is named, so that the tap's records and the probe's agree. */
public final class ReplicaNames {
  public static final int MAX_LENGTH = 200;

  private ReplicaNames() {}

  /** The address that a connection reached, since a name may stand for many replicas. */
  public static String of(SocketAddress peer) {
    String host = peer.hostAddress() == null ? peer.host() : peer.hostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + peer.port();
  }

  /** A response header's value; null if there is none. */
  public static @Nullable String of(@Nullable String header) {
    if (header == null || header.isBlank()) {
      return null;
    }
    String name = header.strip();
    return name.substring(0, Math.min(name.length(), MAX_LENGTH));
  }
}
