package io.fleetwatch.app.service;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.cluster.TopicPlan;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.config.ListenAddress;
import io.fleetwatch.app.embedded.DataFolder;
import io.fleetwatch.app.embedded.EmbeddedCluster;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.web.Api;
import io.fleetwatch.app.web.page.PageRoutes;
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
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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
  private final Deque<Running> parts = new ConcurrentLinkedDeque<>();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile @Nullable String phase = "start-up";
  private volatile Part broker = Part.NONE;
  private volatile @Nullable Part tap;
  private volatile @Nullable Services services;
  private boolean givesUp;

  /** A part, and the roles that are not ready without it. */
  private record Running(Part part, Set<Role> neededBy) {}

  public Service(Config config, Path data, ListenAddress listen, Set<Role> roles) {
    this.config = config;
    this.data = data;
    this.listen = listen;
    this.roles = Set.copyOf(roles);
  }

  /** For a run that someone is waiting on: a part's failure is thrown by the methods that wait. */
  public Service givingUpOnFailure() {
    givesUp = true;
    return this;
  }

  /**
   * Starts every part, the tap first. While Kafka or the registry is away, it keeps trying until it
   * is stopped. It throws only what a change of configuration must mend.
   */
  public void start() {
    DataFolder folder = DataFolder.lock(data);
    closeLater(folder::close);
    Vertx vertx = newVertx();
    closeLater(() -> vertx.close().await());
    Optional<Endpoints> external = config.cluster().external();
    Optional<EmbeddedCluster> embedded =
        external.isPresent() ? Optional.empty() : Optional.of(new EmbeddedCluster(vertx, folder));
    closeLater(() -> broker.close());
    Services shared =
        startShared(vertx, external.orElseGet(() -> embedded.orElseThrow().endpoints()));
    services = shared;
    tap = roles.contains(Role.TAP) ? Parts.TAP.start().apply(shared) : Part.NONE;
    broker = embedded.map(own -> BrokerPart.start(shared, own)).orElse(Part.NONE);
    if (!roles.equals(Set.of(Role.TAP)) && provision(shared.cluster())) {
      Parts.ON_KAFKA.stream()
          .filter(slot -> roles.contains(slot.role()))
          .forEach(
              slot -> parts.push(new Running(slot.start().apply(shared), Set.of(slot.role()))));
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
    return health().waitingFor();
  }

  /** Returns false if it was stopped first. */
  public boolean awaitReady() {
    while (!waitingFor().isEmpty()) {
      if (awaitStop(READY_POLL)) {
        return false;
      }
    }
    return true;
  }

  /** Waits until it is asked to stop. */
  public void awaitStop() {
    while (!awaitStop(Duration.ofSeconds(1))) {
      // Each round also looks for a failure to give up on.
    }
  }

  /** Whether it was asked to stop within this time. */
  public boolean awaitStop(Duration patience) {
    if (givesUp) {
      List<PartFailure> down = health().down();
      if (!down.isEmpty()) {
        throw new KafkaException(down.get(0).summary() + " " + down.get(0).cause());
      }
    }
    try {
      return stopped.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  public void stop() {
    stopped.countDown();
  }

  @Override
  public void close() {
    stop();
    // First to stop, so that the streams it lets finish are still audited.
    Optional.ofNullable(tap).ifPresent(this::closeLater);
    tap = null;
    for (Running running = parts.poll(); running != null; running = parts.poll()) {
      try {
        running.part().close();
      } catch (RuntimeException e) {
        LOG.warn("A part did not stop cleanly", e);
      }
    }
  }

  private Health health() {
    return healthOfParts(roles);
  }

  /**
   * Leaves out what the role can do without, so that a probe need not take a working tap or page
   * out of service.
   */
  private Health healthOf(Role role) {
    return role == Role.TAP && tap != null && stopped.getCount() > 0
        ? new Health(List.of(), List.of())
        : healthOfParts(Set.of(role));
  }

  private Health healthOfParts(Set<Role> asked) {
    if (stopped.getCount() == 0) {
      return new Health(List.of("shutdown"), List.of());
    }
    List<Part> needed =
        Stream.concat(
                Stream.of(broker),
                parts.stream()
                    .filter(running -> !Collections.disjoint(running.neededBy(), asked))
                    .map(Running::part))
            .toList();
    return new Health(
        Stream.concat(
                Stream.ofNullable(phase),
                needed.stream().flatMap(part -> part.waitingFor().stream()))
            .toList(),
        needed.stream().flatMap(part -> part.failure().stream()).toList());
  }

  private void closeLater(Part part) {
    parts.push(new Running(part, Set.of()));
  }

  private static Vertx newVertx() {
    // Without this, Vert.x unpacks resources into a temporary folder that a kill leaves behind.
    return Vertx.vertx(
        new VertxOptions()
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setFileCachingEnabled(false)
                    .setClassPathResolvingEnabled(false)));
  }

  private Services startShared(Vertx vertx, Endpoints endpoints) {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    closeLater(meters::close);
    Api api = new Api(vertx, config.http(), listen);
    new HealthRoutes(api, roles, this::health, this::healthOf).add(meters);
    if (roles.contains(Role.WEB)) {
      // Before Kafka, so that the page can say when Kafka is what is down.
      PageRoutes.addTo(api);
    }
    Cluster cluster = new Cluster(config.cluster(), endpoints);
    KafkaSink sink = cluster.sink();
    closeLater(sink::close);
    closeLater(api::close);
    Services shared =
        new Services(
            config,
            roles,
            data,
            cluster,
            sink,
            api,
            vertx,
            meters,
            Clock.systemUTC(),
            () -> broker.failure().isPresent());
    closeLater(HealthMeters.ofProcess(shared));
    return shared;
  }

  /** Returns false if it was stopped first. */
  private boolean provision(Cluster cluster) {
    phase = "Kafka and the schema registry";
    Provisioning provisioning = new Provisioning(cluster);
    int failures = 0;
    do {
      while (broker.waitingFor().isPresent()) {
        if (awaitStop(READY_POLL)) {
          return false;
        }
      }
      try {
        if (roles.contains(Role.STREAMS)) {
          provisioning.createMissingTopics(TopicPlan.all(config), LOG::warn);
        } else {
          provisioning.createMissingTopics();
        }
        provisioning.preloadSchemas();
        return true;
      } catch (KafkaException e) {
        // No setting can be at fault when the broker is our own.
        if (config.cluster().external().isPresent() && !Outages.isTemporary(e)) {
          throw e;
        }
        LOG.warn("Waiting for Kafka and the schema registry: cause={}", Failures.describe(e));
      }
    } while (!awaitStop(BACKOFF.after(++failures)));
    return false;
  }
}
