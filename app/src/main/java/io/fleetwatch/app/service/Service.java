package io.fleetwatch.app.service;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.embedded.DataFolder;
import io.fleetwatch.app.embedded.EmbeddedCluster;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Backoff;
import io.fleetwatch.schemas.Outages;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One instance of Fleetwatch. One thread starts and closes it; any thread may ask it to stop. */
public final class Service implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Service.class);
  private static final Duration READY_POLL = Duration.ofMillis(50);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(8));

  private final Config config;
  private final Path data;
  private final ListenAddress listen;
  private final Set<Role> roles;
  private final Deque<Part> parts = new ConcurrentLinkedDeque<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile @Nullable String phase = "start-up";
  private volatile @Nullable Services services;

  public Service(Config config, Path data, ListenAddress listen, Set<Role> roles) {
    this.config = config;
    this.data = data;
    this.listen = listen;
    this.roles = Set.copyOf(roles);
  }

  /**
   * Starts every part. While Kafka or the registry is away, it keeps trying until it is stopped.
   */
  public void start() {
    Services shared = startShared();
    services = shared;
    parts.push(HealthMeters.ofProcess(shared));
    Part tap = roles.contains(Role.TAP) ? Parts.TAP.start().apply(shared) : Part.NONE;
    try {
      if (!roles.equals(Set.of(Role.TAP)) && provision(shared.cluster())) {
        Parts.ON_KAFKA.stream()
            .filter(slot -> roles.contains(slot.role()))
            .forEach(slot -> parts.push(slot.start().apply(shared)));
      }
    } finally {
      // First to stop, so that the streams it lets finish are still audited.
      parts.push(tap);
    }
    shared.api().started();
    phase = null;
  }

  public Services services() {
    return Objects.requireNonNull(services, "The service has not started");
  }

  public URI url() {
    return services().api().url();
  }

  /** What keeps this instance from being ready; empty when it is. */
  public List<String> waitingFor() {
    String current = stopped.isDone() ? "shutdown" : phase;
    return current != null
        ? List.of(current)
        : parts.stream().flatMap(part -> part.waitingFor().stream()).toList();
  }

  /** Returns false if it was stopped first. A fatal error is thrown. */
  public boolean awaitReady() {
    while (!waitingFor().isEmpty()) {
      if (awaitStop(READY_POLL)) {
        return false;
      }
    }
    return true;
  }

  /** Waits until it is asked to stop. A fatal error is thrown. */
  public void awaitStop() {
    awaitStop(Duration.ofMillis(Long.MAX_VALUE));
  }

  /** Whether it was asked to stop within this time. A fatal error is thrown. */
  public boolean awaitStop(Duration patience) {
    try {
      stopped.get(patience.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw new KafkaException("Stopping after a fatal error", e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  public void stop() {
    stopped.complete(null);
  }

  @Override
  public void close() {
    stop();
    for (Part part = parts.poll(); part != null; part = parts.poll()) {
      try {
        part.close();
      } catch (RuntimeException e) {
        LOG.warn("A part did not stop cleanly", e);
      }
    }
  }

  private Services startShared() {
    DataFolder folder = DataFolder.lock(data);
    parts.push(folder::close);
    // Without this, Vert.x unpacks resources into a temporary folder that a kill leaves behind.
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setFileCachingEnabled(false)
                        .setClassPathResolvingEnabled(false)));
    parts.push(() -> vertx.close().await());
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    parts.push(meters::close);
    Api api = new Api(vertx, config.http(), listen);
    HealthRoutes.addTo(api, meters, this::waitingFor);
    Cluster cluster =
        new Cluster(
            config.cluster(), config.cluster().external().orElseGet(() -> embed(vertx, folder)));
    KafkaSink sink = cluster.sink();
    parts.push(sink::close);
    parts.push(api::close);
    return new Services(
        config,
        roles,
        data,
        cluster,
        sink,
        api,
        vertx,
        meters,
        Clock.systemUTC(),
        stopped::completeExceptionally);
  }

  private Endpoints embed(Vertx vertx, DataFolder folder) {
    phase = "the embedded broker";
    EmbeddedCluster embedded = new EmbeddedCluster(vertx, folder);
    parts.push(embedded::close);
    return embedded.endpoints();
  }

  /** Returns false if it was stopped first. */
  private boolean provision(Cluster cluster) {
    phase = "Kafka and the schema registry";
    Provisioning provisioning = new Provisioning(cluster);
    int failures = 0;
    do {
      try {
        provisioning.createMissingTopics();
        provisioning.preloadSchemas();
        return true;
      } catch (KafkaException e) {
        if (!Outages.isTemporary(e)) {
          throw e;
        }
        LOG.warn("Waiting for Kafka and the schema registry: cause={}", Failures.describe(e));
      }
    } while (!awaitStop(BACKOFF.after(++failures)));
    return false;
  }
}
