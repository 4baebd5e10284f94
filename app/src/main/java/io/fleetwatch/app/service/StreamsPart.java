package io.fleetwatch.app.service;

import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.StreamsTuning;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Backoff;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one Kafka Streams application. It waits out an outage, and any other failure is fatal. */
final class StreamsPart implements Part {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsPart.class);
  private static final Duration DRAIN = Duration.ofSeconds(25);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(8));

  private final String name;
  private final Services services;
  private final KafkaStreams streams;
  private final Part meters;
  private final FailureStreak aborts = new FailureStreak();
  private final CountDownLatch closing = new CountDownLatch(1);

  private StreamsPart(String name, Services services, Function<StreamsConfig, Topology> topology) {
    this.name = name;
    this.services = services;
    StreamsConfig config = config(name, services);
    this.streams = new KafkaStreams(topology.apply(config), config);
    this.meters = HealthMeters.ofStreams(services, name, streams);
    streams.setUncaughtExceptionHandler(this::failed);
    streams.setStateListener(
        (state, before) -> {
          if (state == KafkaStreams.State.ERROR) {
            services.fatal().accept(new KafkaException("The " + name + " topology has stopped"));
          }
        });
    streams.start();
  }

  static Part audit(Services services) {
    return new StreamsPart(
        "audit",
        services,
        config -> AuditApplication.topology(services.cluster().wire(), services.config(), config));
  }

  static Part lag(Services services) {
    return new StreamsPart(
        "lag",
        services,
        config -> LagApplication.topology(services.cluster().wire(), services.config(), config));
  }

  @Override
  public Optional<String> waitingFor() {
    KafkaStreams.State state = streams.state();
    return state == KafkaStreams.State.RUNNING
        ? Optional.empty()
        : Optional.of(
            "the " + name + " topology, which is " + state.name().toLowerCase(Locale.ROOT));
  }

  /** Commits, then leaves the group, so that another instance takes over at once. */
  @Override
  public void close() {
    closing.countDown();
    if (!streams.close(
        CloseOptions.timeout(DRAIN)
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP))) {
      LOG.warn(
          "A topology did not stop in time, and its uncommitted work will be redone: topology={}",
          name);
    }
    meters.close();
  }

  private StreamThreadExceptionResponse failed(Throwable failure) {
    if (!Outages.isTemporary(failure)) {
      services.fatal().accept(new KafkaException("The " + name + " topology failed", failure));
      return SHUTDOWN_CLIENT;
    }
    LOG.warn(
        "A transaction was aborted and will be retried: topology={} cause={}",
        name,
        Failures.describe(failure));
    try {
      return closing.await(BACKOFF.after(aborts.add()).toMillis(), TimeUnit.MILLISECONDS)
          ? SHUTDOWN_CLIENT
          : REPLACE_THREAD;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return SHUTDOWN_CLIENT;
    }
  }

  private static StreamsConfig config(String name, Services services) {
    Cluster cluster = services.cluster();
    StreamsTuning tuning = services.config().streams();
    Map<String, Object> properties =
        StreamsDefaults.of(
            cluster.groupId(name), services.data().resolve("streams"), tuning.rocksdbBytes());
    properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, tuning.threads());
    properties.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, tuning.standbyReplicas());
    cluster
        .config()
        .replicationFactor()
        .ifPresent(n -> properties.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, n));
    properties.putAll(cluster.endpoints().kafka());
    properties.putAll(tuning.properties());
    return new StreamsConfig(properties);
  }
}
