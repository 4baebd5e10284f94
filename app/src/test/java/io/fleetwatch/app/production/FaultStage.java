package io.fleetwatch.app.production;

import static io.fleetwatch.app.cluster.Provisioning.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.embedded.Registry;
import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaException;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** An installation to break: brokers, a registry, two instances and a webhook. */
final class FaultStage implements AutoCloseable {
  /** A busy machine may starve every process for minutes, which is one more fault. */
  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("faults.patience", 300));

  /**
   * Slow commits keep a transaction open nearly all the time, and short timeouts move work soon. An
   * instance that has lost its state gets work at once, so that the next fault can hit it.
   */
  private static final String CONFIG =
      """
      kafka: {bootstrap.servers: "%s"}
      schema_registry: {schema.registry.url: "%s"}
      topics: {token_partitions: 2, partitions: 2}
      audit: {partitions: 2}
      alerts: {webhook: "%s", %s}
      streams:
        properties:
          client.id: CLIENT_ID
          commit.interval.ms: 500
          session.timeout.ms: 3000
          heartbeat.interval.ms: 300
          transaction.timeout.ms: 5000
          poll.ms: 100
          acceptable.recovery.lag: 100000000
      """;

  final Inbox receiver = new Inbox();
  final List<ServeInstance> instances = new ArrayList<>();
  BrokerProcesses brokers;
  Cluster cluster;
  Committed output;

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final Vertx vertx = Vertx.vertx();
  private final Path registryFile = Scratch.folder().resolve("registry.json");
  private final int registryPort = Ports.free();
  private Registry registry = new Registry(vertx, registryFile, registryPort);
  private Admin admin;

  /** Apart from the constructor, so that {@link #close} can end whatever a failed start began. */
  void start(int brokerCount) throws IOException {
    Scratch.atExit(this::close);
    closers.push(() -> vertx.close().await());
    closers.push(receiver::close);
    List<BrokerLink> links = List.of(new BrokerLink(), new BrokerLink());
    links.forEach(link -> closers.push(link::close));
    brokers = new BrokerProcesses(brokerCount, links);
    closers.push(brokers::close);
    cluster =
        new Cluster(
            ConfigFile.parse(config(brokers.addresses())).cluster(),
            Endpoints.of(brokers.addresses(), registry.url()));
    output = new Committed(cluster);
    admin = cluster.admin();
    closers.push(() -> admin.close(Duration.ZERO));
    for (int i = 0; i < links.size(); i++) {
      ServeInstance instance = new ServeInstance(links.get(i), config(brokers.addressesThrough(i)));
      instances.add(instance);
      closers.push(instance::close);
      instance.start();
    }
    awaitReady();
    new Provisioning(cluster).preloadSchemas();
  }

  /** Repeats assertions until they hold. Kafka and the instances may be away meanwhile. */
  static void patiently(ThrowingRunnable assertions) {
    Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread()
        .ignoreExceptionsMatching(
            e ->
                e instanceof KafkaException
                    || e instanceof IOException
                    || e instanceof UncheckedIOException)
        .untilAsserted(assertions);
  }

  /** No fault may need more than its own undoing: nobody restarts an instance that it spared. */
  void awaitReady() {
    for (ServeInstance instance : instances) {
      patiently(
          () -> {
            if (!instance.process().isAlive()) {
              throw new IllegalStateException("An instance has exited");
            }
            Http.Response reply = instance.readiness();
            assertThat(reply.status()).as(reply.body()).isEqualTo(200);
          });
    }
  }

  boolean isInTransaction(ServeInstance instance) throws IOException {
    String id = instance.auditId();
    var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    return await(admin.listTransactions(ongoing).all(), "Can't list transactions").stream()
        .anyMatch(open -> open.transactionalId().contains(id));
  }

  /** Until the other instance has all the work, and has committed some. */
  void awaitWorkMovedFrom(ServeInstance instance) {
    List<String> groups = List.of(cluster.groupId("audit"), cluster.groupId("lag"));
    patiently(
        () ->
            assertThat(await(admin.describeConsumerGroups(groups).all(), "No groups").values())
                .allMatch(group -> group.groupState() == GroupState.STABLE)
                .flatMap(group -> group.members())
                .noneMatch(member -> instance.owns(member.clientId())));
    int before = output.entries(Topics.VIOLATIONS).size();
    patiently(() -> assertThat(output.entries(Topics.VIOLATIONS).size()).isGreaterThan(before));
  }

  void stopRegistry() {
    registry.close();
  }

  void startRegistry() {
    registry = new Registry(vertx, registryFile, registryPort);
  }

  void saveLogs(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (int i = 0; i < instances.size(); i++) {
      Files.writeString(folder.resolve("instance-" + i + ".log"), instances.get(i).process().log());
    }
  }

  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  private String config(String brokers) {
    return CONFIG.formatted(brokers, registry.url(), receiver.url(), PlantedIncidents.SETTINGS);
  }
}
