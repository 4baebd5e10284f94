package io.fleetwatch.producers.tap;

import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one tap is set up.
 *
 * @param listen where clients connect; port 0 takes a free one
 * @param threads how many event loops relay and read
 * @param drain how long streams may take to finish at shutdown
 * @param injection null when the tap never asks for logprobs itself
 */
public record TapSettings(
    InetSocketAddress listen,
    Upstream upstream,
    Replicas replicas,
    int threads,
    Duration drain,
    @Nullable InjectLogprobs injection) {
  public static final Duration DEFAULT_DRAIN = Duration.ofSeconds(25);

  /**
   * The only server that the tap ever connects to.
   *
   * @param origin scheme, host and port
   * @param caFile PEM certificates to trust instead of the JVM's
   * @param preserveHost whether it gets the client's {@code Host} header rather than its own name
   */
  public record Upstream(URI origin, @Nullable Path caFile, boolean preserveHost) {
    public boolean tls() {
      return "https".equalsIgnoreCase(origin.getScheme());
    }

    public int port() {
      return origin.getPort() >= 0 ? origin.getPort() : tls() ? 443 : 80;
    }
  }

  /**
   * Who served an exchange. With neither a name nor a header it is the upstream's address.
   *
   * @param name the one replica behind this tap
   * @param header a response header that names the replica
   * @param seesAllTraffic whether nothing reaches a replica except through this tap. Not with a
   *     header, which names a neighbour's replica only once it is answered
   */
  public record Replicas(@Nullable String name, @Nullable String header, boolean seesAllTraffic) {}

  /**
   * Asking for logprobs on requests that don't.
   *
   * @param fraction the share of those requests to ask on
   * @param maxConcurrent how many may be in flight
   * @param offSwitch a file whose existence suspends injection
   * @param sampled whether to ask on sampled requests as well as greedy ones
   */
  public record InjectLogprobs(
      double fraction, int maxConcurrent, Path offSwitch, boolean sampled) {}

  /** A tap on a free loopback port that only watches. */
  public static TapSettings inFrontOf(URI upstream) {
    return new TapSettings(
        InetSocketAddress.createUnresolved("127.0.0.1", 0),
        new Upstream(upstream, null, false),
        new Replicas(null, null, false),
        defaultThreads(),
        DEFAULT_DRAIN,
        null);
  }

  /** A sidecar without a CPU limit sees every core of a large host, and needs few of them. */
  public static int defaultThreads() {
    return Math.min(4, Runtime.getRuntime().availableProcessors());
  }

  public TapSettings with(Upstream other) {
    return new TapSettings(listen, other, replicas, threads, drain, injection);
  }

  public TapSettings with(Replicas other) {
    return new TapSettings(listen, upstream, other, threads, drain, injection);
  }

  public TapSettings with(InjectLogprobs other) {
    return new TapSettings(listen, upstream, replicas, threads, drain, other);
  }
}
