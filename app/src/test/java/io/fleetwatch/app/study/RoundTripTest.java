package io.fleetwatch.app.study;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files, the running pipeline and an export all give one answer. */
class RoundTripTest {
  private static Pipeline pipeline;

  @BeforeAll
  static void start() {
    pipeline = Pipeline.start("", Role.STREAMS, Role.WEB);
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wrong-winner", "traps", "nobody-works"})
  void anImportAndItsExportAgreeWithTheFiles(String name) {
    Path files = StudyCommandTest.STUDIES.resolve(name);
    JsonNode expected = study(files);
    Path exported = Scratch.folder();

    String namespace = run("import", files).out().strip();
    String again = run("import", files).out().strip();
    run("export", "--namespace", namespace, exported);

    eventually(() -> assertThat(fromTopics(namespace)).isEqualTo(expected));
    assertThat(again).isEqualTo(namespace);
    assertThat(study(exported)).isEqualTo(expected);
    assertThat(pipeline.all(Topics.DEAD_LETTERS)).isEmpty();
    assertThat(pipeline.all(Topics.ALERTS))
        .noneMatch(alert -> alert.toString().contains("endpoint/chat"));
  }

  @Test
  void anImportUnderAnotherLimitStandsApartAndKeepsItInItsExport() {
    Path files = StudyCommandTest.STUDIES.resolve("nobody-works");
    Path exported = Scratch.folder();

    String namespace = run("import", "--max-lag", "200s", files).out().strip();
    run("export", "--namespace", namespace, "--format", "jsonl", exported);

    assertThat(study(exported).get("winner").asText()).isEqualTo("slow");
    eventually(() -> assertThat(fromTopics(namespace)).isEqualTo(study(exported)));
    assertThat(
            Cli.run("export", "--config", pipeline.configFile(), "--namespace", namespace, exported)
                .err())
        .contains("--overwrite");
  }

  @Test
  void aDamagedImportKeepsItsWarningsAndMarksInTheApiAndInItsExport() throws IOException {
    Path files = Path.of("../testdata/field/studies/breach-unknown");
    Path damaged = Scratch.folder().resolve("requests.csv");
    Files.writeString(damaged, "time,resource,total,breached\n1798219400,llm/study-a,many,1\n");
    Path exported = Scratch.folder();

    Cli imported = Cli.run("import", "--config", pipeline.configFile(), files, damaged);
    String namespace = imported.out().strip();
    run("export", "--namespace", namespace, exported);

    JsonNode expected = withoutNamespaces(Cli.run("study", "--json", files, damaged).out());
    assertThat(imported.code()).isEqualTo(2);
    assertThat(expected.findValuesAsText("code")).contains("bad-input", "breach-unknown");
    assertThat(expected.findValuesAsText("onset_bucket_seconds")).containsOnly("15");
    eventually(() -> assertThat(fromTopics(namespace)).isEqualTo(expected));
    eventually(
        () ->
            assertThat(
                    pipeline
                        .get("/api/v1/rankings?namespace=" + namespace)
                        .json()
                        .at("/items/0/warnings"))
                .isEqualTo(expected.get("warnings")));
    assertThat(study(exported)).isEqualTo(expected);
    assertThat(run("import", files).out().strip()).isNotEqualTo(namespace);
  }

  @Test
  void aPostedStudyIsRankedLiveAsItsExportIs() {
    long start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(1500).getEpochSecond();
    StringBuilder polls = new StringBuilder("time,resource,desired,current,policy_max_capacity\n");
    for (int second = -60; second <= 1500; second += 20) {
      polls.append(
          "%d,posted,%d,%d,4\n"
              .formatted(start + second, second < 100 ? 1 : 2, second < 200 ? 1 : 2));
    }
    post(
        "runs",
        "run_id,resource,study,config,mix,start,spike,end\nr,posted,s,c,m,%d,%d,%d"
            .formatted(start, start + 60, start + 300));
    post("requests", "time,resource,total,breached\n%d,posted,200,20".formatted(start + 60));
    post("capacity", polls.toString());
    Path exported = Scratch.folder();

    run("export", "--study", "s", exported);

    JsonNode expected = study(exported);
    assertThat(expected.at("/trials/0/decision_lag_seconds").asDouble()).isEqualTo(40);
    assertThat(exported.resolve("capacity.csv")).content().contains("policy_max_capacity");
    eventually(() -> assertThat(fromTopics("live")).isEqualTo(expected));
  }

  @Test
  void importsExchangesAndNamesABadLine() throws IOException {
    Path file = Scratch.folder().resolve("exchanges.jsonl");
    Files.writeString(
        file,
        """
        {"id": "x1", "request": {"messages": [], "temperature": 0}, "response": {"choices": [{"index": 0, \
        "message": {"content": "b"}, "logprobs": {"content": [{"token": "b", "logprob": -3, "top_logprobs": \
        [{"token": "a", "logprob": -0.1}, {"token": "b", "logprob": -3}]}]}}]}}
        {"id": "x2",
        """);

    Cli imported = Cli.run("import", "--config", pipeline.configFile(), file);

    assertThat(imported.code()).isEqualTo(2);
    assertThat(imported.err()).contains("exchanges.jsonl, line 2");
    assertThat(pipeline.all(Topics.TOKENS))
        .extracting(batch -> batch.getOrigin())
        .containsExactly(Origin.IMPORT);
  }

  private static void post(String table, String rows) {
    assertThat(pipeline.post("/api/v1/" + table, rows).json().get("rejected")).isEmpty();
  }

  private static Cli run(String command, Object... args) {
    List<Object> line = new ArrayList<>(List.of(command, "--config", pipeline.configFile()));
    line.addAll(List.of(args));
    Cli result = Cli.run(line.toArray());
    assertThat(result.code()).as(result.err()).isZero();
    return result;
  }

  private static JsonNode study(Path files) {
    return withoutNamespaces(Cli.run("study", "--json", files).out());
  }

  private static JsonNode fromTopics(String namespace) {
    List<Ranking> rankings =
        pipeline.latest(Topics.RANKINGS).stream()
            .filter(r -> r.getNamespace().equals(namespace))
            .toList();
    List<Trial> trials =
        pipeline.latest(Topics.TRIALS).stream()
            .filter(t -> t.getFleet().getNamespace().equals(namespace))
            .toList();
    assertThat(rankings).hasSize(1);
    return withoutNamespaces(new StudyResult(rankings.get(0), trials).json().toString());
  }

  private static JsonNode withoutNamespaces(String json) {
    JsonNode result = Http.parse(json);
    ((ObjectNode) result).remove("namespace");
    result.findValues("fleet").forEach(fleet -> ((ObjectNode) fleet).remove("namespace"));
    return result;
  }
}
