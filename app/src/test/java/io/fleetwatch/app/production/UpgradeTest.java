package io.fleetwatch.app.production;

import static io.fleetwatch.app.cluster.Provisioning.await;
import static io.fleetwatch.app.testing.Pipeline.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.embedded.Registry;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.app.testing.TestCluster;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a release stored opens in this version, and the pipeline carries on from it. */
class UpgradeTest {
  /** No sample has these yet. */
  private static final Set<Topic<?>> UNRELEASED =
      Set.of(Topics.ANSWERS, Topics.DRIFT, Topics.SILENCES);

  private static final ObjectMapper JSON = new ObjectMapper();
  static final Path RELEASED = Path.of("src/test/resources/released");
  private static final Instant START = Instant.parse("2026-12-01T09:00:00Z");

  /** The samples get older, and must not expire. */
  private static final String SETTINGS =
      """
      topics: {prefix: %s, token_partitions: 1, partitions: 1}
      audit: {window_retention: 36500d, idle_retention: 36500d, repeat_retention: 36500d}
      lag: {retention: 36500d, study_retention: 36500d}
      """;

  /**
   * One record as a release wrote it.
   *
   * @param topic without its prefix
   * @param meaning what the release read it as; null in a changelog
   */
  @SuppressWarnings(
      "ArrayRecordComponent") // Jackson writes them as Base64, and nothing compares them.
  record Stored(String topic, byte[] key, byte[] value, JsonNode meaning) {}

  private final Vertx vertx = Vertx.vertx();

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  static List<Path> samples() throws IOException {
    try (var folders = Files.list(RELEASED)) {
      return folders.filter(Files::isDirectory).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void carriesOnFromAReleasesRecordsAndState(Path sample) throws IOException {
    String yaml =
        installation(
            "from-" + sample.getFileName(),
            Files.copy(sample.resolve("registry.json"), Scratch.folder().resolve("r.json")));
    Cluster cluster =
        new Cluster(
            ConfigFile.parse(yaml).cluster(),
            ConfigFile.parse(yaml).cluster().external().orElseThrow());
    List<Stored> stored =
        JSON.readerFor(Stored.class)
            .<Stored>readValues(sample.resolve("records.jsonl").toFile())
            .readAll();
    assertThat(stored)
        .map(Stored::topic)
        .containsAll(
            Topics.ALL.stream()
                .filter(topic -> !UNRELEASED.contains(topic))
                .map(topic -> "." + topic.name())
                .toList());
    stored.stream()
        .filter(record -> !record.meaning().isNull())
        .forEach(record -> assertKeeps(record.meaning(), read(cluster, record)));

    restoreState(cluster, stored);
    try (Pipeline pipeline = Pipeline.configured(yaml, Role.STREAMS)) {
      pipeline.send(Topics.TOKENS, Sample.tokens("e-1", "r-1", Origin.HTTP, 10, Set.of(3)));
      pipeline.send(Topics.TOKENS, Sample.tokens("e-2", "r-1", Origin.HTTP, 5, Set.of()));
      unfinishedRun().stream()
          .filter(CapacityReport.class::isInstance)
          .forEach(polls -> Sample.send(pipeline.services().sink(), polls).join());

      // Nine stored and five new. The repeated exchange is still recognised.
      eventually(
          () ->
              assertThat(pipeline.latest(Topics.TOKEN_TOTALS))
                  .map(total -> total.getCounts().getClean())
                  .containsExactly(14L));
      assertThat(pipeline.all(Topics.VIOLATIONS)).isEmpty();
      // The run and its activity come from stored facts, and its cost is averaged with a stored
      // trial's.
      eventually(
          () ->
              assertThat(pipeline.latest(Topics.TRIALS))
                  .filteredOn(t -> t.getRunId().equals("run-2"))
                  .map(Trial::getDecisionLagSeconds)
                  .containsExactly(77.0));
      eventually(
          () -> {
            double own =
                pipeline.latest(Topics.TRIALS).stream()
                    .filter(t -> t.getRunId().equals("run-2"))
                    .findFirst()
                    .orElseThrow()
                    .getCost();
            assertThat(pipeline.latest(Topics.RANKINGS))
                .singleElement()
                .satisfies(
                    ranking ->
                        assertThat(ranking.getConfigs().get(0).getCost()).isGreaterThan(own));
          });
    }
  }

  @Test
  @EnabledIfSystemProperty(
      named = "sample",
      matches = ".+",
      disabledReason = "writes a new sample; run it with -Dsample=VERSION")
  void writesASample() throws IOException {
    Path folder = Files.createDirectory(RELEASED.resolve(System.getProperty("sample")));
    Cluster cluster;
    try (Pipeline pipeline =
        Pipeline.configured(
            installation("sample", folder.resolve("registry.json")), Role.STREAMS)) {
      cluster = pipeline.cluster();
      unfinishedRun().stream()
          .filter(report -> !(report instanceof CapacityReport))
          .forEach(report -> Sample.send(pipeline.services().sink(), report).join());
      Sample.runThrough(cluster);
    }
    List<String> topics = new ArrayList<>(RawTopics.changelogs(cluster));
    Topics.ALL.forEach(topic -> topics.add(cluster.wire().name(topic)));
    List<String> lines = new ArrayList<>();
    for (String topic : topics) {
      for (var record : RawTopics.live(cluster, topic)) {
        Stored raw =
            new Stored(topic.substring("sample".length()), record.key(), record.value(), null);
        boolean readable =
            !topic.endsWith("-changelog") && !Arrays.equals(record.value(), Sample.garbage());
        lines.add(
            JSON.writeValueAsString(
                readable
                    ? new Stored(raw.topic(), raw.key(), raw.value(), read(cluster, raw))
                    : raw));
      }
    }
    assertThat(Files.write(folder.resolve("records.jsonl"), lines)).isNotEmptyFile();
  }

  private static List<SpecificRecord> unfinishedRun() {
    return Sample.run(Sample.fleet("unfinished"), "run-2", START, 77);
  }

  private String installation(String prefix, Path registryFile) {
    return "kafka: {bootstrap.servers: '%s'}\nschema_registry: {schema.registry.url: '%s'}\n"
            .formatted(
                TestCluster.endpoints().bootstrapServers(),
                new Registry(vertx, registryFile, 0).url())
        + SETTINGS.formatted(prefix);
  }

  private static JsonNode read(Cluster cluster, Stored record) {
    Topic<?> topic = Topics.DEFAULT.find(record.topic().substring(1)).orElseThrow();
    return Http.parse(
        RecordJson.of(
                cluster
                    .wire()
                    .serde(topic)
                    .deserializer()
                    .deserialize(topic.name(), record.value()))
            .toString());
  }

  /** Fields may have been added since. */
  static void assertKeeps(JsonNode then, JsonNode now) {
    if (then.isObject()) {
      then.properties().forEach(field -> assertKeeps(field.getValue(), now.path(field.getKey())));
    } else if (then.isArray()) {
      assertThat(now).hasSameSizeAs(then);
      for (int i = 0; i < then.size(); i++) {
        assertKeeps(then.get(i), now.get(i));
      }
    } else {
      assertThat(now).isEqualTo(then);
    }
  }

  private static void restoreState(Cluster cluster, List<Stored> stored) {
    String prefix = cluster.config().topics().prefix();
    List<Stored> state =
        stored.stream().filter(record -> record.topic().endsWith("-changelog")).toList();
    try (Admin admin = cluster.admin();
        var producer =
            new KafkaProducer<>(
                new HashMap<>(cluster.endpoints().kafka()),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
      await(
          admin
              .createTopics(
                  state.stream()
                      .map(record -> new NewTopic(prefix + record.topic(), 1, (short) 1))
                      .collect(toSet()))
              .all(),
          "Can't create changelogs");
      state.forEach(
          record -> {
            var unused =
                producer.send(
                    new ProducerRecord<>(prefix + record.topic(), record.key(), record.value()));
          });
    }
  }
}
