package io.fleetwatch.producers.tap;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.exchanges.DeploymentProfile;
import io.fleetwatch.producers.exchanges.ExchangeContext;
import io.fleetwatch.producers.exchanges.ExchangeReader;
import io.fleetwatch.producers.exchanges.ExchangeRequest;
import io.fleetwatch.producers.exchanges.ReplicaNames;
import io.fleetwatch.producers.memory.HeapShares;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.tap.TapMetrics.Outcome;
import io.fleetwatch.producers.tap.TapMetrics.Unread;
import io.fleetwatch.producers.tap.TapSettings.Replicas;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.vertx.core.net.SocketAddress;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What all of a tap's observations share. Safe for many threads. */
final class Observer implements AutoCloseable {
  static final int MAX_REQUEST = 16 << 20;

  /** How long a request that we know nothing of may still be somebody's neighbour. */
  private static final Duration BLIND_SPELL = Duration.ofMinutes(10);

  private final DeploymentProfile profile;
  private final Replicas replicas;
  private final TapMetrics metrics;
  private final Clock clock;
  private final RecordQueue outbox;
  private final MemoryBudget memory = HeapShares.TAPS.part();
  private final String idPrefix = HexFormat.of().toHexDigits(new SecureRandom().nextLong()) + "-";
  private final RequestIds requestIds = new RequestIds();
  private final AtomicLong exchanges = new AtomicLong();
  private final AtomicInteger active = new AtomicInteger();
  private final AtomicInteger tunnels = new AtomicInteger();
  private volatile Instant blindUntil = Instant.MIN;

  Observer(
      DeploymentProfile profile,
      Replicas replicas,
      EventSink sink,
      TapMetrics metrics,
      Clock clock) {
    this.profile = profile;
    this.replicas = replicas;
    this.metrics = metrics;
    this.clock = clock;
    this.outbox =
        new RecordQueue(sink, HeapShares.TAP_RECORDS.part(), metrics, this::missedSomething);
    metrics.gauge("active.requests", "Requests and tunnels in flight", active::get);
    metrics.gauge("held.bytes", "Memory held for the exchanges being read", memory::used);
  }

  MemoryBudget memory() {
    return memory;
  }

  /** The response header that names the replica, if the connection doesn't. */
  @Nullable String replicaHeader() {
    return replicas.header();
  }

  Instant now() {
    return clock.instant();
  }

  /** For each chunk: it costs a fraction of what {@link #now} does. */
  long nowMillis() {
    return clock.millis();
  }

  String distinct(String serversId, String ownId) {
    return requestIds.distinct(serversId, ownId);
  }

  /**
   * A reader for a request that has just been sent to {@code peer}.
   *
   * @param times gives the request's start now, and later each record's time
   */
  ExchangeReader reader(
      ExchangeRequest request,
      SocketAddress peer,
      InstantSource times,
      Consumer<TokenBatch> out,
      Lease held) {
    String id = idPrefix + exchanges.incrementAndGet();
    String replica = replicas.name() != null ? replicas.name() : ReplicaNames.of(peer);
    ExchangeContext context =
        ExchangeContext.of(Origin.TAP, id, times.instant())
            .withReplica(replicas.header() == null ? replica : null);
    return new ExchangeReader(profile, request, context, times, out, held);
  }

  void began() {
    active.incrementAndGet();
  }

  void ended(Outcome outcome) {
    active.decrementAndGet();
    metrics.count(outcome);
  }

  void tunnelOpened() {
    tunnels.incrementAndGet();
  }

  void tunnelClosed() {
    missedSomething();
    tunnels.decrementAndGet();
  }

  void unread(Unread reason) {
    metrics.count(reason);
    missedSomething();
  }

  /** The replica may be serving something that the audit will not hear of. */
  void missedSomething() {
    blindUntil = clock.instant().plus(BLIND_SPELL);
  }

  @Override
  public void close() {
    outbox.close();
  }

  void publish(TokenBatch batch) {
    batch.setSeesAllTraffic(
        replicas.seesAllTraffic() && tunnels.get() == 0 && batch.getTime().isAfter(blindUntil));
    outbox.offer(batch);
  }
}
