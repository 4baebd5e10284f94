package io.fleetwatch.app.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.CanaryConfig;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.StreamsTuning;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.schemas.Backoff;
import io.fleetwatch.schemas.Outages;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.streams.drift.DriftTopology;
import io.fleetwatch.streams.plumbing.StreamsDefaults;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One start of a Kafka Streams application. It waits out an outage, and reports other failures. */
final class StreamsPart implements Part {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsPart.class);
  private static final Duration DRAIN = Duration.ofSeconds(25);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(8));

  private final String name;
  private final KafkaStreams streams;
  private final StreamsMeters meters;
  private final Consumer<Throwable> failed;
  private final BooleanSupplier brokerIsDown;
  private final UpgradeGate gate;
  private final FailureStreak aborts = new FailureStreak();
  private final CountDownLatch closing = new CountDownLatch(1);

  private StreamsPart(
      String name,
      KafkaStreams streams,
      StreamsMeters meters,
      Consumer<Throwable> failed,
      Services services) {
    this.name = name;
    this.streams = streams;
    this.meters = meters;
    this.failed = failed;
    this.brokerIsDown = services.brokerIsDown();
    streams.setUncaughtExceptionHandler(this::threadFailed);
    streams.setStateListener(
        (state, before) -> {
          meters.show(state);
          if (state == KafkaStreams.State.ERROR) {
            failed.accept(new KafkaException("Kafka Streams has stopped; the log has the cause"));
          }
        });
    this.gate = new UpgradeGate(services.cluster(), services.cluster().groupId(name), this::start);
  }

  private void start() {
    try {
      streams.start();
    } catch (RuntimeException | LinkageError e) {
      failed.accept(e);
    }
  }

  static Part audit(Services services) {
    return supervised("audit", "tokens are not judged", services, AuditApplication::topology);
  }

  static Part lag(Services services) {
    return supervised(
        "lag", "scaling decisions are not measured", services, LagApplication::topology);
  }

  /** Only where a canary compares replicas, or once did, since its alerts must still resolve. */
  static Part drift(Services services) {
    boolean needed =
        services.config().deployments().stream()
                .flatMap(deployment -> deployment.canary().stream())
                .anyMatch(CanaryConfig::compareReplicas)
            || Files.isDirectory(
                stateFolder(services).resolve(services.cluster().groupId("drift")));
    return needed
        ? supervised(
            "drift",
            "replicas are not compared",
            services,
            (wire, config, streams) -> DriftTopology.build(wire, streams))
        : Part.NONE;
  }

  private static Path stateFolder(Services services) {
    return services.data().resolve("streams");
  }

  private interface Application {
    Topology topology(Wire wire, Config config, StreamsConfig streams);
  }

  private static Part supervised(
      String name, String cost, Services services, Application application) {
    StreamsMeters meters = new StreamsMeters(name, services.meters());
    return new Supervisor(
        new Supervisor.Description(
            name,
            name + " topology",
            cost + " on this instance",
            "Remove the cause: `fleetwatch doctor` checks Kafka, and `fleetwatch setup` creates missing topics. Fleetwatch keeps trying to start the topology, which resumes where it stopped."),
        services,
        failed -> {
          StreamsConfig config = config(name, services);
          Topology topology =
              application.topology(services.cluster().wire(), services.config(), config);
          return new StreamsPart(
              name, new KafkaStreams(topology, config), meters, failed, services);
        });
  }

  @Override
  public Optional<String> waitingFor() {
    KafkaStreams.State state = streams.state();
    return state == KafkaStreams.State.RUNNING || gate.isStandingBy()
        ? Optional.empty()
        : Optional.of(
            "the " + name + " topology, which is " + state.name().toLowerCase(Locale.ROOT));
  }

  /** Commits, then leaves the group, so that another instance takes over at once. */
  @Override
  public void close() {
    closing.countDown();
    gate.close();
    if (!streams.close(
        CloseOptions.timeout(brokerIsDown.getAsBoolean() ? Duration.ofSeconds(1) : DRAIN)
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP))) {
      LOG.warn(
          "A topology did not stop in time, and its uncommitted work will be redone: topology={}",
          name);
    }
  }

  private StreamThreadExceptionResponse threadFailed(Throwable failure) {
    meters.countFailedThread();
    if (!Outages.isTemporary(failure) && !Outages.isLostTransaction(failure)) {
      failed.accept(failure);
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
        StreamsDefaults.of(cluster.groupId(name), stateFolder(services), tuning.rocksdbBytes());
    properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, tuning.threads());
    properties.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, tuning.standbyReplicas());
    cluster
        .config()
        .replicationFactor()
        .ifPresent(n -> properties.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, n));
    properties.putAll(cluster.endpoints().kafka());
    properties.putAll(tuning.properties());
    // It labels Kafka's own metrics, so it stays the same from one start to the next.
    UUID folder =
        UUID.nameUUIDFromBytes(stateFolder(services).toAbsolutePath().toString().getBytes(UTF_8));
    Object client =
        properties.getOrDefault(
            StreamsConfig.CLIENT_ID_CONFIG, cluster.groupId(name) + "-" + folder);
    properties.put(StreamsConfig.CLIENT_ID_CONFIG, UpgradeGate.marked(client.toString()));
    return new StreamsConfig(properties);
  }
}
