package io.fleetwatch.app.production;

import static io.fleetwatch.app.cluster.Provisioning.await;
import static io.fleetwatch.app.testing.Pipeline.eventually;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.embedded.DataFolder;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.simulator.aws.LoopbackAws;
import io.fleetwatch.simulator.aws.SimulatedAws;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Curve;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Has a release's own {@code serve} fill a data folder, and archives the folder with the release's
 * answers about it. It holds polled fleets, an imported study, an open run, tokens, a dead letter
 * and firing alerts.
 */
final class DataFolderSample {
  static final String ARCHIVE = "data-folder.tar.gz";
  static final String DATA = "data";
  static final String ANSWERS = "answers.json";

  /** The sample gets older, and must not expire. */
  static final String CONFIG =
      """
      topics: {token_partitions: 2, partitions: 2}
      audit: {window_retention: 36500d, idle_retention: 36500d, repeat_retention: 36500d}
      lag: {retention: 36500d, study_retention: 36500d}
      views: {retention: 36500d}
      deployments: [{name: chat, engine: vllm, defaults: {}}]
      """;

  static final List<String> LISTS =
      List.of(
          "violations",
          "token-windows",
          "replicas",
          "deployments",
          "fleets",
          "episodes",
          "lag-windows",
          "trials",
          "rankings",
          "alerts",
          "dead-letters",
          "runs");

  static final String OPEN_RUN = "left-open";
  static final Instant RUN_START = Instant.parse("2025-03-01T09:00:00Z");

  private static final String POSTED_FLEET = "endpoint/posted/variant/AllTraffic";

  private DataFolderSample() {}

  /** Three greedy tokens, of which the second is not the best one if it leaks. */
  static String exchange(String id, boolean leaks) {
    String token =
        """
        {"token":"%s","logprob":%s,"top_logprobs":[{"token":"a","logprob":-0.25},{"token":"b","logprob":-2}]}""";
    String best = token.formatted("a", -0.25);
    return """
        {"id":"%s","deployment":"chat","replica":"r-1","request":{"model":"m","messages":[],"temperature":0,"logprobs":true,"top_logprobs":2},\
        "response":{"model":"m","choices":[{"index":0,"finish_reason":"length","logprobs":{"content":[%s,%s,%s]}}]}}
        """
        .formatted(id, best, leaks ? token.formatted("b", -2) : best, best);
  }

  /** Polls every 10 s of the open run's fleet, which asks for more 70 s after the spike. */
  static String polls(int fromMinute, int untilMinute) {
    return IntStream.range(6 * fromMinute, 6 * untilMinute)
        .mapToObj(
            i ->
                "%s,%s,%d,%d\n"
                    .formatted(
                        RUN_START.plusSeconds(10L * i),
                        POSTED_FLEET,
                        i < 13 ? 1 : 2,
                        i < 19 ? 1 : 2))
        .collect(joining("", "time,resource,desired,current\n", ""));
  }

  static void post(String api, String route, String body) {
    Http.Response reply = Http.post(api + route, body);
    assertThat(reply.status()).as(reply.body()).isEqualTo(202);
    assertThat(reply.json().path("rejected")).isEmpty();
  }

  static JsonNode items(String api, String list) {
    Http.Response reply = Http.get(api + list + (list.contains("?") ? "&" : "?") + "limit=1000");
    assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    return reply.json().get("items");
  }

  static void write(Path launcher, Path archive) throws IOException {
    Path folder = Scratch.folder();
    Path data = folder.resolve(DATA);
    String listen = "127.0.0.1:" + Ports.free();
    String api = "http://" + listen + "/api/v1/";
    Path config =
        Scratch.file(
            "fleetwatch.yaml",
            CONFIG
                + """
                fleets:
                  - {resource: endpoint/quick/variant/AllTraffic, region: us-east-1, metric_interval: 10s, max_decision_lag: 20s}
                  - {resource: endpoint/stuck/variant/AllTraffic, region: us-east-1, metric_interval: 10s, max_decision_lag: 20s}
                """);
    Vertx vertx = Vertx.vertx();
    try (LoopbackAws aws = new LoopbackAws(vertx, new SimulatedAws(Clock.systemUTC(), fleets()));
        Child serve =
            new Child(
                Map.of("AWS_ENDPOINT_URL", aws.endpoint().toString()),
                List.of(
                    "bash",
                    launcher,
                    "serve",
                    "--config",
                    config,
                    "--data",
                    data,
                    "--listen",
                    listen))) {
      serve.until(() -> Http.get("http://" + listen + "/readyz").status() == 200);
      try (Child study =
          Child.of("bash", launcher, "import", "--data", data, "../testdata/study/traps")) {
        assertThat(study.awaitExit()).as(study.log()).isZero();
      }
      fill(api, data);
      ObjectNode answers = JsonNodeFactory.instance.objectNode();
      eventually(
          () -> {
            LISTS.forEach(list -> answers.set(list, items(api, list)));
            LISTS.forEach(list -> assertThat(answers.get(list)).as(list).isNotEmpty());
            assertThat(items(api, "alerts?state=firing").findValuesAsText("kind"))
                .contains("greedy_violations", "decision_lag_over_limit", "dead_letters");
            assertThat(items(api, "rankings?study=traps&settled=true")).hasSize(1);
            assertThat(items(api, "episodes?run_id=" + OPEN_RUN)).hasSize(1);
          });
      LISTS.forEach(list -> answers.set(list, items(api, list)));
      Files.writeString(folder.resolve(ANSWERS), answers.toPrettyString());
      keepForever(data);
      serve.terminate();
    } finally {
      vertx.close().await();
    }
    // RocksDB's LOG files are for people, and are most of the folder's size.
    try (Child tar =
        Child.of("tar", "-czf", archive, "--exclude=LOG*", "-C", folder, DATA, ANSWERS)) {
      assertThat(tar.awaitExit()).as(tar.log()).isZero();
    }
  }

  private static List<SimulatedFleet> fleets() {
    // Late enough for the first poll to come before it, since an episode needs a baseline.
    Instant onset = Instant.ofEpochSecond(Instant.now().getEpochSecond() / 10 * 10 + 50);
    Instant relief = onset.plusSeconds(10);
    Policy policy = new Policy("invocations", "InvocationsPerInstance", 10, 1, 100);
    return List.of(
        new SimulatedFleet(
            "quick",
            policy,
            Map.of(policy.metric(), Curve.bump(50, 250, onset, relief)),
            List.of(new Change(onset.plusSeconds(5), 3, relief))),
        new SimulatedFleet(
            "stuck",
            policy,
            Map.of(policy.metric(), Curve.bump(50, 250, onset, Instant.MAX)),
            List.of()));
  }

  private static void fill(String api, Path data) {
    post(api, "exchanges", exchange("leak-1", true) + exchange("healthy-1", false));
    post(
        api,
        "runs",
        "run_id,resource,study,config,mix,start,spike\n%s,%s,live,quick,heavy,%s,%s\n"
            .formatted(OPEN_RUN, POSTED_FLEET, RUN_START, RUN_START.plusSeconds(60)));
    post(api, "capacity", polls(0, 5));
    try (var raw =
        new KafkaProducer<>(kafka(data), new StringSerializer(), new ByteArraySerializer())) {
      var unused =
          raw.send(new ProducerRecord<>(Topics.DEFAULT.name(Topics.TOKENS), "k", Sample.garbage()));
    }
  }

  /** Otherwise the broker would delete an old sample's records soon after it starts. */
  private static void keepForever(Path data) {
    Collection<AlterConfigOp> forever =
        List.of(new AlterConfigOp(new ConfigEntry("retention.ms", "-1"), AlterConfigOp.OpType.SET));
    try (Admin admin = Admin.create(kafka(data))) {
      Map<ConfigResource, Collection<AlterConfigOp>> changes =
          await(admin.listTopics().names(), "Can't list topics").stream()
              .collect(
                  toMap(
                      topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic),
                      topic -> forever));
      await(admin.incrementalAlterConfigs(changes).all(), "Can't change retention");
    }
  }

  private static Map<String, Object> kafka(Path data) {
    return new HashMap<>(DataFolder.endpoints(data).kafka());
  }
}
