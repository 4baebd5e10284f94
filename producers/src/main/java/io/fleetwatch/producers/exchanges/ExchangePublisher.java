package io.fleetwatch.producers.exchanges;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.memory.MemoryBudget;
import io.fleetwatch.producers.memory.OverBudgetException;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.schemas.registry.RegistryClient;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Publishes one deployment's exchanges from inside a service. It is safe for many threads, and
 * never makes them wait: parsing and sending happen on a thread of its own, behind a bounded queue.
 */
public final class ExchangePublisher implements AutoCloseable {
  private static final int MAX_QUEUED_BYTES = 64 << 20;

  /** What an exchange costs in the queue besides its bodies. */
  private static final int OVERHEAD_BYTES = 512;

  private static final Duration DRAIN = Duration.ofSeconds(10);

  private final DeploymentProfile deployment;
  private final EventSink sink;
  private final Runnable closeSink;
  private final InstantSource clock;
  private final Semaphore room = new Semaphore(MAX_QUEUED_BYTES);

  /** For the one exchange being read. The heap is the caller's, and its serving comes first. */
  private final MemoryBudget reading = new MemoryBudget(Runtime.getRuntime().maxMemory() / 8);

  private final Set<CompletableFuture<Void>> unfinished = ConcurrentHashMap.newKeySet();
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread thread = new Thread(task, "fleetwatch-publisher");
            thread.setDaemon(true);
            return thread;
          });

  ExchangePublisher(
      DeploymentProfile deployment, EventSink sink, Runnable closeSink, InstantSource clock) {
    ServedExchange.name("deployment's name", deployment.name());
    this.deployment = deployment;
    this.sink = sink;
    this.closeSink = closeSink;
    this.clock = clock;
  }

  /**
   * A publisher to the default topics. Nothing is contacted until the first exchange.
   *
   * @param kafka Kafka producer properties, at least {@code bootstrap.servers}
   * @param registry Confluent's properties, at least {@code schema.registry.url}
   */
  public static ExchangePublisher create(
      DeploymentProfile deployment, Map<String, ?> kafka, Map<String, String> registry) {
    return create(deployment, kafka, registry, Topics.DEFAULT);
  }

  /** The same, for an installation with its own topic prefix. */
  public static ExchangePublisher create(
      DeploymentProfile deployment,
      Map<String, ?> kafka,
      Map<String, String> registry,
      Topics topics) {
    KafkaSink sink = new KafkaSink(kafka, Wire.of(topics, new RegistryClient(registry)));
    return new ExchangePublisher(deployment, sink, sink::close, InstantSource.system());
  }

  /**
   * Queues an exchange. It neither blocks nor throws, and an exchange may safely be sent again.
   *
   * @return completes once Kafka has acknowledged the exchange. It fails with {@link
   *     RejectedExecutionException} if the queue is full or the publisher is closed, with {@link
   *     UnreadableException} if a body could not all be read or the audit would refuse the
   *     exchange, and otherwise with the error of Kafka or the registry
   */
  public CompletableFuture<Void> publish(ServedExchange exchange) {
    int cost = exchange.size() + OVERHEAD_BYTES;
    if (cost < 0 || !room.tryAcquire(cost)) {
      return CompletableFuture.failedFuture(
          new RejectedExecutionException(
              "The exchange was dropped: the queue of "
                  + (MAX_QUEUED_BYTES >> 20)
                  + " MiB is full"));
    }
    Instant now = clock.instant();
    CompletableFuture<Void> result = new CompletableFuture<>();
    unfinished.add(result);
    try {
      worker.execute(
          () -> {
            try (Lease memory = reading.lease()) {
              send(exchange.parse(deployment.name(), memory), now, result);
            } catch (OverBudgetException e) {
              finish(result, Optional.of(new UnreadableException(String.valueOf(e.getMessage()))));
            } catch (UnreadableException | RuntimeException e) {
              finish(result, Optional.of(e));
            } finally {
              room.release(cost);
            }
          });
    } catch (RejectedExecutionException e) {
      room.release(cost);
      finish(result, Optional.of(closed()));
    }
    return result;
  }

  /** Gives the queue ten seconds to empty, and Kafka ten to answer. What is left then fails. */
  @Override
  public void close() {
    worker.shutdown();
    try {
      worker.awaitTermination(DRAIN.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    worker.shutdownNow();
    closeSink.run();
    unfinished.forEach(result -> finish(result, Optional.of(closed())));
  }

  private void send(Exchange exchange, Instant now, CompletableFuture<Void> result)
      throws UnreadableException {
    List<TokenBatch> records = new ArrayList<>();
    Optional<Throwable> fault =
        exchange
            .publish(name -> deployment, Origin.LIBRARY, now, records::add)
            .map(what -> new UnreadableException("the response was not all read: " + what));
    CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
    // After one failure, each further send would only wait out the same outage.
    for (int i = 0; i < records.size() && !all.isCompletedExceptionally(); i++) {
      all = CompletableFuture.allOf(all, sink.send(Topics.TOKENS, records.get(i)));
    }
    var unused =
        all.whenComplete(
            (sent, failure) -> finish(result, failure == null ? fault : Optional.of(failure)));
  }

  @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
  private void finish(CompletableFuture<Void> result, Optional<Throwable> failure) {
    unfinished.remove(result);
    failure.ifPresentOrElse(result::completeExceptionally, () -> result.complete(null));
  }

  private static RejectedExecutionException closed() {
    return new RejectedExecutionException("The exchange was dropped: the publisher is closed");
  }
}
