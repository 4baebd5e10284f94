package io.fleetwatch.app.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.demo.StudyStory;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StudyCommandTest {
  static final Path STUDIES = Path.of("../testdata/study");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"wrong-winner", "traps", "nobody-works"})
  void givesTheExpectedResults(String name) throws IOException {
    JsonNode expected = Http.parse(Files.readString(STUDIES.resolve(name + ".expected.json")));

    Cli study = Cli.run("study", "--json", STUDIES.resolve(name));

    JsonNode result = Http.parse(study.out());
    assertThat(study.err()).isEmpty();
    assertThat(study.code()).isEqualTo(expected.get("winner").isNull() ? 1 : 0);
    assertThat(result.get("winner")).isEqualTo(expected.get("winner"));
    assertThat(
            result
                .get("configs")
                .findValuesAsText("config")
                .subList(0, expected.path("configs").size()))
        .isEqualTo(texts(expected.path("configs")));
    assertThat(result.get("warnings").findValuesAsText("code"))
        .containsAll(texts(expected.path("warnings")));
    assertThat(result.get("trials")).hasSize(expected.get("trials").size());
    for (JsonNode trial : result.get("trials")) {
      String id = trial.get("run_id").asText();
      expected
          .get("trials")
          .get(id)
          .forEachEntry(
              (field, value) -> {
                if (value.isNumber() && trial.get(field).isNumber()) {
                  assertThat(trial.get(field).asDouble())
                      .as(id + " " + field)
                      .isCloseTo(value.asDouble(), within(0.006));
                } else {
                  assertThat(trial.get(field)).as(id + " " + field).isEqualTo(value);
                }
              });
    }
  }

  @Test
  void withNoSloALoadTestWithoutFailuresRewardsNoPolicyForDoingLess() throws IOException {
    StringBuilder runs = new StringBuilder("run_id,resource,config,mix,start,spike,end\n");
    StringBuilder polls = new StringBuilder("time,resource,desired,current\n");
    long start = 1_780_000_000;
    for (var policy : Map.of("quick", 70, "slow", 150, "idle", 999).entrySet()) {
      String id = policy.getKey();
      runs.append("%s,%s,%s,m,%d,%d,%d\n".formatted(id, id, id, start, start + 60, start + 300));
      StringBuilder k6 =
          new StringBuilder("metric_name,timestamp,metric_value,expected_response\n");
      for (int second = 0; second < 300; second++) {
        int count = second < policy.getValue() ? 1 : 2;
        polls.append("%d,%s,%d,%d\n".formatted(start + second, id, count, count));
        k6.append("http_req_duration,%d,900,true\n".formatted(start + second + 1));
      }
      Files.writeString(folder.resolve(id + ".csv"), k6);
    }
    Files.writeString(folder.resolve("runs.csv"), runs);
    Files.writeString(folder.resolve("capacity.csv"), polls);

    JsonNode configs = Http.parse(Cli.run("study", "--json", folder).out()).get("configs");

    assertThat(configs.findValuesAsText("config")).containsExactly("quick", "slow", "idle");
    assertThat(configs.findValuesAsText("feasible")).containsExactly("true", "true", "false");
    assertThat(Cli.run("study", "--max-breach=5", folder).out()).contains("No winner");
    Files.writeString(
        folder.resolve("runs.csv"),
        runs.toString().replace("\n", ",2\n").replace("end,2", "end,slo_seconds"));
    assertThat(Cli.run("study", folder).out()).contains("Winner: idle");
  }

  @ParameterizedTest
  @CsvSource({
    "config-named-like-a-total,average",
    "tallies-with-extra-member,queue",
    "note-holding-json,queue"
  })
  void readsRowsAndFilesThatLookLikeSomethingElse(String name, String winner) {
    Cli study = Cli.run("study", "--json", Path.of("../testdata/field/studies", name));

    assertThat(study.err()).isEmpty();
    assertThat(Http.parse(study.out()).get("winner").asText()).isEqualTo(winner);
  }

  @ParameterizedTest
  @CsvSource({
    "mixed-bucket-widths, , /trials/0/outcome, decided",
    "breach-unknown, , /winner, stab0",
    "breach-unknown, --max-breach=10, /winner, null",
    "hpa-desired-zero, , /trials/0/decision_lag_seconds, 240",
    "overridden-scale-in, , /trials/0/decision_lag_seconds, 182",
    "overridden-scale-in, , /trials/0/availability_lag_seconds, 270",
    "asg-launches-fail, , /trials/0/outcome, blocked",
    "external-autoscaler, --external-scaler, /trials/0/decision_lag_seconds, 43",
    "external-autoscaler, , /warnings/1/code, outside-rise",
    "running-totals, , /warnings/2/code, running-totals",
    "locust-history, , /trials/0/config, a",
    "cloudwatch-statistics, , /trials/0/decision_lag_seconds, 75"
  })
  void judgesStudiesFromTheField(String name, String flag, String pointer, String expected) {
    Path files = Path.of("../testdata/field/studies", name);

    Cli study =
        flag == null ? Cli.run("study", "--json", files) : Cli.run("study", "--json", flag, files);

    assertThat(Http.parse(study.out()).at(pointer).asText().replaceFirst("\\.0$", ""))
        .as(study.out())
        .isEqualTo(expected);
  }

  @Test
  void k6sOwnFilesGiveEachRunItsBreach() {
    JsonNode result =
        Http.parse(Cli.run("study", "--json", Path.of("../testdata/field/studies/k6")).out());

    assertThat(result.at("/trials/0/breach_percent").asDouble()).isBetween(10.05, 12.05);
    assertThat(result.at("/trials/1/breach_percent").asDouble()).isBetween(34.93, 36.93);
  }

  @Test
  void theTableSaysThatLagDecidedWhereBreachIsUnknown() {
    assertThat(Cli.run("study", Path.of("../testdata/field/studies/breach-unknown")).out())
        .contains(
            "Winner: stab0 (breach unknown, worst decision lag",
            "worst decision\n",
            "breach-unknown: ",
            " ~");
  }

  @Test
  void theTableShowsBothLagsAndGivesAnInfeasibleConfigurationNoRank() {
    String table = Cli.run("study", STUDIES.resolve("wrong-winner")).out();

    assertThat(table)
        .contains("Winner: tokens", "Not feasible\n  - invocations: ")
        .containsPattern("tokens-mid .* 5 s +66 s")
        .containsPattern("\n +- +invocations +no ");
  }

  @Test
  void limitsChangeTheAnswer() {
    Path study = STUDIES.resolve("wrong-winner");

    assertThat(winner("--max-lag", "181s", STUDIES.resolve("nobody-works"))).isEqualTo("slow");
    assertThat(winner("--max-breach", "8%", study)).isEqualTo("null");
    assertThat(winner("--cost-weight", "0.9", study)).isEqualTo("gpu");
    assertThat(Cli.run("study", "--cost-weight", "33", study).code()).isEqualTo(2);
  }

  @Test
  void aBadLineIsNamedAndTheResultSaysSo() throws IOException {
    copy("wrong-winner", text -> text.replaceFirst("09:00:10Z,(.*),1,1", "09:00:10Z,$1,one,1"));

    Cli study = Cli.run("study", folder);

    assertThat(study.code()).isEqualTo(2);
    assertThat(study.err()).contains("capacity.csv, line 3: desired \"one\" is not a number");
    assertThat(study.out()).contains("Winner: tokens", "bad-input");
  }

  @Test
  void overlappingRunsGiveNoRanking() throws IOException {
    copy("wrong-winner", text -> text.replace("09:20:00Z,1.5", "09:31:00Z,1.5"));

    Cli study = Cli.run("study", folder);

    assertThat(study.code()).isEqualTo(2);
    assertThat(study.err())
        .contains("runs.csv, line 3: run tokens-heavy", "overlaps run tokens-mid");
    assertThat(study.out()).isEmpty();
  }

  @Test
  void severalStudiesNeedAChoice() {
    assertThat(Cli.run("study", STUDIES).err())
        .contains("--study: nobody-works, traps, wrong-winner");
    assertThat(winner("--study", "traps", STUDIES)).isEqualTo("unhurried");
  }

  @Test
  void theReportHasATimelinePerTrialAndNamesStayText() throws IOException {
    copy("traps", text -> text.replace("quota", "<img src=x>\u202E"));
    Path report = folder.resolve("out/report.html");

    Cli study = Cli.run("study", "--html", report, folder);

    String html = Files.readString(report);
    assertThat(html.split("<svg ", -1)).hasSize(6 + 1);
    assertThat(html)
        .contains("&lt;img src=x&gt;")
        .doesNotContain("<img", "<script", "<link", "url(");
    assertThat(study.out() + html).doesNotContain("\u202E");
  }

  @Test
  void inTheSimulatedStudyEachWrongMeasurePicksAnotherWinner() throws IOException {
    StudyStory.write(folder, Instant.parse("2026-03-10T09:00:00Z"));

    JsonNode result = Http.parse(Cli.run("study", "--json", folder).out());

    assertThat(result.get("configs").findValuesAsText("config"))
        .containsExactly("tokens", "concurrency", "gpu", "invocations");
    assertThat(least(result.get("trials"), "breach_percent")).isEqualTo("gpu");
    assertThat(least(result.get("trials"), "availability_lag_seconds")).isEqualTo("gpu");
    assertThat(least(result.get("configs"), "cost")).isEqualTo("invocations");
    assertThat(result.at("/configs/3/feasible").asBoolean()).isFalse();
  }

  @Test
  void aShareOfLatencyBucketsIsLabelledWhereverItIsShown() throws IOException {
    writeARunWithOnlyMetrics();
    Path report = folder.resolve("report.html");

    String table = Cli.run("study", "--html", report, folder).out();

    assertThat(List.of(table, Files.readString(report)))
        .allSatisfy(
            text -> {
              assertThat(text).contains("worst breach 50.0% of latency buckets");
              assertThat(text.split("50\\.0%\\*", -1))
                  .as("ranking, families, trials")
                  .hasSize(3 + 1);
            });
  }

  @Test
  void lagsFromAMetricBucketAreShownAsApproximate() throws IOException {
    writeARunWithOnlyMetrics();
    Path report = folder.resolve("report.html");

    String table = Cli.run("study", "--html", report, folder).out();

    assertThat(List.of(table, Files.readString(report)))
        .allSatisfy(
            text -> assertThat(text).contains("~25-35 s", "~120 s", "~ The run has no spike"));
    assertThat(Cli.run("study", STUDIES.resolve("wrong-winner")).out()).doesNotContain("~");
  }

  private void writeARunWithOnlyMetrics() throws IOException {
    Files.writeString(
        folder.resolve("runs.csv"),
        """
        run_id,resource,family,config,mix,start,end,slo_seconds
        r,chat,f,c,m,2026-03-10T09:00:00Z,2026-03-10T09:03:30Z,2
        """);
    Files.writeString(
        folder.resolve("capacity.csv"),
        """
        time,resource,desired,current
        2026-03-10T09:00:00Z,chat,1,1
        2026-03-10T09:01:25Z,chat,1,1
        2026-03-10T09:01:35Z,chat,2,1
        2026-03-10T09:03:00Z,chat,2,2
        """);
    Files.writeString(
        folder.resolve("metrics.csv"),
        """
        time,resource,signal,period_seconds,value
        2026-03-10T09:01:00Z,chat,latency,60,9
        2026-03-10T09:02:00Z,chat,latency,60,1
        """);
  }

  private static String least(JsonNode items, String field) {
    return items
        .valueStream()
        .filter(item -> item.hasNonNull(field))
        .min(Comparator.comparingDouble(item -> item.get(field).asDouble()))
        .orElseThrow()
        .get("config")
        .asText();
  }

  private static String winner(String option, String value, Path study) {
    return Http.parse(Cli.run("study", "--json", option, value, study).out())
        .get("winner")
        .asText();
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  private void copy(String study, UnaryOperator<String> edit) throws IOException {
    try (Stream<Path> files = Files.list(STUDIES.resolve(study))) {
      for (Path file : files.toList()) {
        Files.writeString(folder.resolve(file.getFileName()), edit.apply(Files.readString(file)));
      }
    }
  }
}
