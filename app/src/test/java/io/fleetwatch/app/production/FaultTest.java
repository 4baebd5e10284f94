package io.fleetwatch.app.production;

import static io.fleetwatch.app.cluster.Provisioning.await;
import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.embedded.Registry;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Real processes die under load. {@code -Dfaults=long} runs three brokers and three rounds of
 * faults.
 */
class FaultTest {
  private static final boolean LONG = "long".equals(System.getProperty("faults"));
  private static final long SEED = Long.getLong("faults.seed", 1);
  private static final int BROKERS = LONG ? 3 : 1;
  private static final int ROUNDS = LONG ? 3 : 1;
  private static final String ABORTED = "A transaction was aborted";

  private final Random random = new Random(SEED);
  private final Vertx vertx = Vertx.vertx();
  private final BrokerProcesses brokers = new BrokerProcesses(BROKERS);
  private final Path registryFile = Scratch.folder().resolve("registry.json");
  private final int registryPort = Ports.free();
  private Registry registry = new Registry(vertx, registryFile, registryPort);

  // Commits a second apart keep a transaction open nearly all the time.
  private final String yaml =
      """
      kafka: {bootstrap.servers: "%s"}
      schema_registry: {schema.registry.url: "%s"}
      topics: {token_partitions: 4, partitions: 2}
      streams: {properties: {commit.interval.ms: 1000}}
      """
          .formatted(brokers.addresses(), registry.url());
  private final Cluster cluster =
      new Cluster(
          ConfigFile.parse(yaml).cluster(), Endpoints.of(brokers.addresses(), registry.url()));
  private final Admin admin = cluster.admin();
  private final Committed output = new Committed(cluster);
  private final List<Path> folders = List.of(Scratch.folder(), Scratch.folder());
  private final List<Child> instances = new ArrayList<>();
  private int kills;

  @AfterEach
  void stop() {
    instances.forEach(Child::close);
    admin.close(Duration.ZERO);
    brokers.close();
    vertx.close().await();
  }

  @Test
  @Timeout(value = 25, unit = TimeUnit.MINUTES)
  void nothingIsLostOrDoubled() throws Exception {
    folders.forEach(folder -> instances.add(serve(folder)));
    instances.forEach(instance -> instance.untilLogged("Fleetwatch is ready"));
    new Provisioning(cluster).preloadSchemas();

    try (Feed feed = new Feed(cluster, SEED)) {
      for (Runnable fault : faults(feed)) {
        awaitProgress();
        fault.run();
      }
      eventually(() -> assertThat(feed.tokens()).isGreaterThanOrEqualTo(1_000_000));
      eventually(() -> assertThat(feed.runs()).isGreaterThanOrEqualTo(100));
      feed.finish();

      Reconciliation reconciliation = new Reconciliation(feed, output);
      reconciliation.check();
      assertThat(instances)
          .allSatisfy(instance -> assertThat(instance.isAlive()).as(instance.log()).isTrue());
      System.out.printf(
          "seed=%d brokers=%d kills=%d broker_restarts=%d registry_outages=%d tokens=%d violations=%d episodes=%d bad_records=%d%n",
          SEED,
          BROKERS,
          kills,
          ROUNDS,
          ROUNDS,
          feed.tokens(),
          feed.violations.size(),
          feed.runs(),
          reconciliation.badRecords());
    }
  }

  private List<Runnable> faults(Feed feed) {
    List<Runnable> faults = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      int broker = round % BROKERS;
      String stranger = "Round " + round + ". ";
      faults.add(this::killAnInstanceInATransaction);
      faults.add(() -> restartABrokerInATransaction(broker));
      faults.add(() -> takeTheRegistryAway(feed, stranger));
    }
    Collections.shuffle(faults, random);
    return faults;
  }

  /** Kills again if the victim's transaction had just ended, so at least one is left hanging. */
  private void killAnInstanceInATransaction() {
    for (int attempt = 1; ; attempt++) {
      int preferred = random.nextInt(2);
      eventually(() -> assertThat(hasOpenAudit(0) || hasOpenAudit(1)).isTrue());
      int victim = hasOpenAudit(preferred) ? preferred : 1 - preferred;
      instances.get(victim).kill();
      kills++;
      boolean hanging = hasOpenAudit(victim);
      instances.set(victim, serve(folders.get(victim)).untilLogged("Fleetwatch is ready"));
      if (hanging) {
        return;
      }
      assertThat(attempt).as("kills that missed an open transaction").isLessThan(6);
    }
  }

  private void restartABrokerInATransaction(int broker) {
    eventually(() -> assertThat(openTransactions()).isNotEmpty());
    brokers.killAndRestart(broker);
  }

  private void takeTheRegistryAway(Feed feed, String stranger) {
    int id = feed.registerStranger(stranger);
    long before = registryAborts();
    registry.close();
    feed.sendWithSchema(id);
    eventually(() -> assertThat(registryAborts()).isGreaterThan(before));
    registry = new Registry(vertx, registryFile, registryPort);
  }

  private long registryAborts() {
    return instances.stream()
        .flatMap(instance -> instance.log().lines())
        .filter(line -> line.contains(ABORTED) && line.contains("schema registry"))
        .count();
  }

  /** Each fault hits a pipeline that is committing again. */
  private void awaitProgress() {
    int before = output.all(Topics.VIOLATIONS).size();
    eventually(() -> assertThat(output.all(Topics.VIOLATIONS)).hasSizeGreaterThan(before + 20));
  }

  private boolean hasOpenAudit(int instance) {
    try {
      Path metadata =
          folders.get(instance).resolve("streams/fleetwatch-audit/kafka-streams-process-metadata");
      String process = Http.parse(Files.readString(metadata)).get("processId").asText();
      return openTransactions().stream().anyMatch(id -> id.contains(process));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> openTransactions() {
    var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    return await(admin.listTransactions(ongoing).all(), "Can't list transactions").stream()
        .map(TransactionListing::transactionalId)
        .toList();
  }

  private Child serve(Path folder) {
    return Cli.spawn(
        "serve",
        "--config",
        Scratch.file("f.yaml", yaml),
        "--data",
        folder,
        "--listen",
        "127.0.0.1:0",
        "--roles",
        "streams");
  }
}
