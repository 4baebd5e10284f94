package io.fleetwatch.app.production;

import static io.fleetwatch.app.production.DataFolderSample.exchange;
import static io.fleetwatch.app.production.DataFolderSample.items;
import static io.fleetwatch.app.production.DataFolderSample.post;
import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.ClusterConfig;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Committed;
import io.fleetwatch.app.testing.Inbox;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Two instances of the real release make the topics and the state, and are replaced one at a time
 * under load. A third, with only the page and the notifier, is never replaced.
 */
class RollingUpgradeTest {
  private static final String EVERY_ROLE = "streams,web,notify";

  private record Instance(Child process, String url) {
    String api() {
      return url + "/api/v1/";
    }

    Instance ready() {
      process.until(() -> Http.get(url + "/readyz").status() == 200);
      return this;
    }

    void stop() {
      assertThat(process.isAlive()).as(process.log()).isTrue();
      assertThat(process.terminate()).as(process.log()).isZero();
    }
  }

  private final Path launcher = Programs.requireTool("release/bin/fleetwatch");
  private final String installation = TestCluster.newInstallation();
  private final ClusterConfig config = ConfigFile.parse(installation).cluster();
  private final Cluster cluster = new Cluster(config, config.external().orElseThrow());
  private final Committed output = new Committed(cluster);
  private final Inbox receiver = new Inbox();
  private final Inbox receiverOfTheRelease = new Inbox();
  private final List<Child> started = new ArrayList<>();

  @AfterEach
  void stop() {
    started.forEach(Child::close);
    receiver.close();
    receiverOfTheRelease.close();
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void bothVersionsRunAtOnceAndNothingIsLostOrDoubled() throws Exception {
    Path firstFolder = Scratch.folder();
    Path secondFolder = Scratch.folder();
    Instance first = release(firstFolder, EVERY_ROLE, receiver);
    Instance second = release(secondFolder, EVERY_ROLE, receiver);
    first.ready();
    second.ready();

    try (Feed feed = Feed.ofTheRelease(cluster, 1)) {
      awaitProgress();
      post(first.api(), "exchanges", exchange("from-the-release", true));

      first.stop();
      Instance reader = release(Scratch.folder(), "web,notify", receiverOfTheRelease);
      Instance upgraded = current(firstFolder).ready();
      awaitProgress();
      theReleaseTakesThisVersionsRecords(upgraded, second);

      second.stop();
      Instance last = current(secondFolder);
      feed.widen();
      post(reader.ready().api(), "exchanges", exchange("from-the-release", true));
      last.ready();
      awaitProgress();
      aReleaseThatComesBackRefusesTheState();
      feed.finish();

      new Reconciliation(feed, output, receiver).checks().forEach(check -> eventually(check::run));
      assertThat(output.all(Topics.VIOLATIONS, key -> !key.contains(feed.name)))
          .map(batch -> batch.getExchangeId())
          .containsExactlyInAnyOrder("from-the-release", "from-this-version");
      theReleaseReadsThisVersionsFindings(reader, upgraded.ready());
      assertThat(upgraded.process().log()).contains("stands by", "takes over");
    }
  }

  /** It can't replay a penalty or a mask, and must not accuse the tokens that those explain. */
  private void theReleaseTakesThisVersionsRecords(Instance upgraded, Instance old) {
    post(upgraded.api(), "exchanges", exchange("from-this-version", true));
    try (var sink = cluster.sink()) {
      for (PlantedTokens kind : PlantedTokens.values()) {
        TokenBatch lawful = kind.of("lawful-" + kind, "mixed", Origin.TAP, 10, Set.of());
        sink.send(Topics.TOKENS, lawful).join();
      }
    }
    eventually(
        () ->
            assertThat(output.latest(Topics.TOKEN_TOTALS, key -> key.contains("mixed")))
                .map(total -> total.getCounts())
                .map(c -> List.of(c.getClean(), c.getSampled(), c.getUnverifiable()))
                .containsExactly(List.of(10L, 10L, Map.of("penalty", 10L, "constrained", 10L))));
    for (Instance either : List.of(upgraded, old)) {
      eventually(
          () ->
              assertThat(
                      items(either.api(), "violations?deployment=chat")
                          .findValuesAsText("exchange_id"))
                  .containsExactlyInAnyOrder("from-the-release", "from-this-version"));
    }
  }

  private void aReleaseThatComesBackRefusesTheState() {
    Child late = release(Scratch.folder(), "streams", receiver).process();
    assertThat(late.awaitExit()).isNotZero();
    assertThat(late.log()).contains("Run the newer Fleetwatch that wrote it");
  }

  /** Kinds that it does not know read as {@code other}, and still reach its receiver. */
  private void theReleaseReadsThisVersionsFindings(Instance old, Instance upgraded) {
    for (String list : DataFolderSample.LISTS) {
      eventually(
          () ->
              assertThat(items(old.api(), list))
                  .as(list)
                  .isNotEmpty()
                  .hasSameSizeAs(items(upgraded.api(), list)));
    }
    assertThat(items(old.api(), "alerts").findValuesAsText("kind")).contains("other");
    assertThat(Http.get(old.url() + "/metrics").status()).isEqualTo(200);
    List<String> firing =
        output.latest(Topics.ALERTS).stream()
            .filter(alert -> alert.getState() == AlertState.FIRING)
            .map(Alert::getId)
            .toList();
    eventually(
        () ->
            assertThat(receiverOfTheRelease.requests())
                .map(request -> request.json().get("id").asText())
                .containsAll(firing));
    assertThat(old.process().log()).doesNotContain("Skipped", "ERROR");
  }

  /** Both stages of both topologies commit. */
  private void awaitProgress() {
    for (var topic : List.of(Topics.TOKEN_TOTALS, Topics.TRIALS)) {
      int before = output.all(topic).size();
      eventually(() -> assertThat(output.all(topic)).hasSizeGreaterThan(before + 1));
    }
  }

  private Instance release(Path folder, String roles, Inbox to) {
    List<Object> command = new ArrayList<>(List.of("bash", launcher));
    int port = Ports.free();
    command.addAll(serve(folder, port, roles, "alerts: {webhook: '%s'}".formatted(to.url())));
    String options =
        "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=" + Scratch.root();
    return track(new Child(Map.of("FLEETWATCH_JAVA_OPTS", options), command), port);
  }

  private Instance current(Path folder) throws IOException {
    // An instance with no canary runs the drift topology only where it has run before.
    Files.createDirectories(folder.resolve("streams").resolve(cluster.groupId("drift")));
    int port = Ports.free();
    String alerts =
        "alerts: {webhook: '%s', %s}".formatted(receiver.url(), PlantedIncidents.SETTINGS);
    return track(Cli.spawn(serve(folder, port, EVERY_ROLE, alerts).toArray()), port);
  }

  private List<Object> serve(Path folder, int port, String roles, String alerts) {
    String yaml =
        installation
            + alerts
            + "\naudit: {partitions: 2}\nstreams: {properties: {commit.interval.ms: 500}}\n";
    return List.of(
        "serve",
        "--config",
        Scratch.file("f.yaml", yaml),
        "--data",
        folder,
        "--listen",
        "127.0.0.1:" + port,
        "--roles",
        roles);
  }

  private Instance track(Child process, int port) {
    started.add(process);
    return new Instance(process, "http://127.0.0.1:" + port);
  }
}
