package io.fleetwatch.app.service;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.config.ClusterConfig;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.testing.SmallDisk;
import io.fleetwatch.app.testing.TappedServe;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.app.web.page.Browser;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

/** What a real {@code serve} process does for its tap's callers when its other parts fail. */
class PartFailureTest {
  private static final String LEAK =
      """
      {"id": "%s", "request": {"temperature": 0}, "response": {"choices": [{"index": 0, "logprobs": {"content": [\
      {"token": "b", "logprob": -2, "top_logprobs": [{"token": "a", "logprob": -0.2}, {"token": "b", "logprob": -2}]}]}}]}}
      """;

  /** One story, since each start of the broker takes seconds. */
  @Test
  void theTapOutlivesEveryFailureOfTheBrokerAndNoFindingIsLost() throws Exception {
    try (SmallDisk disk = new SmallDisk(512)) {
      disk.fill();
      try (TappedServe serve =
          new TappedServe(
              512, disk.resolve("data"), "topics: {token_partitions: 1, partitions: 1}")) {
        aStartOnAFullDiskWaitsForRoom(serve, disk);
        postLeak(serve, "before");
        aBrokerThatHaltsIsStartedAgain(serve);
        postLeak(serve, "after");
        eventually(
            () ->
                assertThat(serve.get("/api/v1/violations").json().findValuesAsText("exchange_id"))
                    .containsExactlyInAnyOrder("before", "after"));
        aDiskThatFillsStillLetsSigtermDrain(serve, disk);
      }
    }
  }

  @Test
  void aFailedTopologyIsReportedAndResumesOnceItsCauseIsGone() {
    String installation = TestCluster.newInstallation();
    ClusterConfig config = ConfigFile.parse(installation).cluster();
    Cluster cluster = new Cluster(config, config.external().orElseThrow());
    try (Admin admin = cluster.admin();
        TappedServe serve =
            new TappedServe(
                    512,
                    Scratch.folder(),
                    installation
                        + "http: {token: sesame}\nstreams: {properties: {metadata.max.age.ms: 500}}")
                .untilReady()) {
      serve.assertSurvives(
          () -> {
            Provisioning.await(
                admin.deleteTopics(List.of(cluster.wire().name(Topics.TOKENS))).all(),
                "Can't delete");

            assertThat(awaitDown(serve, "audit").get("cause").asText())
                .contains("Send the API's token");
            assertThat(Http.get(serve.url("/readyz"), "Authorization", "Bearer sesame").body())
                .contains("source topics were missing", "fleetwatch setup");
            assertThat(serve.get("/readyz/web").status()).isEqualTo(200);
            assertThat(serve.get("/readyz/streams").status()).isEqualTo(503);
            assertThat(serve.get("/readyz/tab").status()).isEqualTo(404);

            new Provisioning(cluster).createMissingTopics();

            serve.untilReady();
          });
      assertThat(serve.process().log())
          .contains("The audit topology is down", "The audit topology is up again");
    }
  }

  private static void aStartOnAFullDiskWaitsForRoom(TappedServe serve, SmallDisk disk) {
    assertThat(awaitDown(serve, "broker").get("cause").asText()).contains("is full");
    serve.assertSurvives(
        () -> {
          try (Browser browser = new Browser()) {
            browser.open(serve.url("/"), 1280);
            browser.awaitText("#down", "The embedded broker is down");
            assertThat(browser.texts("#down").get(0)).contains("is full", "What to do: Check");
            assertThat(browser.texts("#live")).containsExactly("Degraded");

            disk.makeRoom();

            serve.untilReady();
            browser.awaitText("#live", "Live");
            assertThat(browser.texts("#down")).containsExactly("");
          }
        });
  }

  /** Kafka halts its JVM when it can't write a checkpoint, as it does after any failed write. */
  private static void aBrokerThatHaltsIsStartedAgain(TappedServe serve) {
    Path draft = serve.data().resolve("kafka/replication-offset-checkpoint.tmp");
    serve.assertSurvives(
        () -> {
          serve.process().until(() -> Files.isDirectory(Files.createDirectory(draft)));

          assertThat(awaitDown(serve, "broker").get("cause").asText()).contains("stopped itself");

          Files.delete(draft);
          serve.untilReady();
        });
  }

  private static void aDiskThatFillsStillLetsSigtermDrain(TappedServe serve, SmallDisk disk) {
    serve.assertSurvives(
        () -> {
          disk.fill();

          assertThat(awaitDown(serve, "broker").get("cause").asText()).contains("is full");
          assertThat(serve.get("/metrics").body())
              .contains("fleetwatch_part_down{part=\"broker\"} 1.0");
        });
    TappedServe.HeldStream stream = serve.hold();

    ProcessHandle.of(serve.process().pid()).orElseThrow().destroy();

    serve.process().until(() -> serve.get("/readyz/tap").status() == 503);
    stream.assertEndsWhole();
    assertThat(serve.process().awaitExit()).as(serve.process().log()).isZero();
  }

  private static JsonNode awaitDown(TappedServe serve, String part) {
    serve
        .process()
        .until(() -> serve.get("/readyz").json().findValuesAsText("part").contains(part));
    Http.Response readiness = serve.get("/readyz");
    assertThat(readiness.status()).isEqualTo(503);
    assertThat(serve.get("/readyz/tap").status()).isEqualTo(200);
    return readiness.json().findParents("part").stream()
        .filter(down -> down.get("part").asText().equals(part))
        .findFirst()
        .orElseThrow();
  }

  private static void postLeak(TappedServe serve, String id) {
    assertThat(serve.post("/api/v1/exchanges", LEAK.formatted(id)).status()).isEqualTo(202);
  }
}
