package io.fleetwatch.app.production;

import static io.fleetwatch.app.production.DataFolderSample.OPEN_RUN;
import static io.fleetwatch.app.production.DataFolderSample.RUN_START;
import static io.fleetwatch.app.production.DataFolderSample.exchange;
import static io.fleetwatch.app.production.DataFolderSample.items;
import static io.fleetwatch.app.production.DataFolderSample.polls;
import static io.fleetwatch.app.production.DataFolderSample.post;
import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A release's whole data folder (broker, registry and Streams state) opens, and work goes on. */
class DataFolderUpgradeTest {
  @ParameterizedTest
  @MethodSource("io.fleetwatch.app.production.UpgradeTest#samples")
  void opensWholeAndCarriesOn(Path sample) throws IOException {
    Path folder = Scratch.folder();
    try (Child tar =
        Child.of("tar", "-xzf", sample.resolve(DataFolderSample.ARCHIVE), "-C", folder)) {
      assertThat(tar.awaitExit()).as(tar.log()).isZero();
    }
    JsonNode answers = Http.parse(Files.readString(folder.resolve(DataFolderSample.ANSWERS)));

    try (Pipeline pipeline =
        Pipeline.onFolder(folder.resolve(DataFolderSample.DATA), DataFolderSample.CONFIG)) {
      String api = pipeline.url("/api/v1/");
      for (String list : DataFolderSample.LISTS) {
        assertAllKept(list, answers.get(list), items(api, list));
      }

      post(
          api,
          "exchanges",
          exchange("leak-1", true) + exchange("leak-2", true) + exchange("leak-3", true));
      post(api, "runs", "run_id,end\n%s,%s\n".formatted(OPEN_RUN, RUN_START.plusSeconds(600)));
      post(api, "capacity", polls(5, 20));

      assertTheAuditGoesOn(pipeline, answers);
      assertTheOpenRunEnds(api);
      assertThat(items(api, "dead-letters")).hasSameSizeAs(answers.get("dead-letters"));
    }
  }

  @Test
  @EnabledIfSystemProperty(
      named = "launcher",
      matches = ".+",
      disabledReason =
          "writes a new sample; run it with -Dsample=VERSION -Dlauncher=bin/fleetwatch")
  void writesASample() throws IOException {
    Path archive =
        UpgradeTest.RELEASED
            .resolve(System.getProperty("sample"))
            .resolve(DataFolderSample.ARCHIVE);
    DataFolderSample.write(Path.of(System.getProperty("launcher")), archive);
    assertThat(archive).isNotEmptyFile();
  }

  /** Provisional findings, a fleet's status and alerts may move on with the clock. */
  private static void assertAllKept(String list, JsonNode then, JsonNode now) {
    String id = list.equals("runs") ? "run_id" : "id";
    assertThat(then).as(list).isNotEmpty();
    for (JsonNode item : then) {
      assertThat(now)
          .as("%s has %s", list, item)
          .filteredOn(other -> other.get(id).equals(item.get(id)))
          .singleElement()
          .satisfies(
              kept -> {
                if (item.path("settled").asBoolean(!List.of("fleets", "alerts").contains(list))) {
                  UpgradeTest.assertKeeps(item, kept);
                }
              });
    }
  }

  /** The repeated exchange counts once, and the firing alert stays the same incident. */
  private static void assertTheAuditGoesOn(Pipeline pipeline, JsonNode answers) {
    String api = pipeline.url("/api/v1/");
    eventually(
        () ->
            assertThat(pipeline.latest(Topics.TOKEN_TOTALS))
                .map(total -> total.getCounts().getClean())
                .containsExactly(5L + 2 + 2));
    eventually(
        () ->
            assertThat(items(api, "violations").findValuesAsText("exchange_id"))
                .containsExactlyInAnyOrder("leak-1", "leak-2", "leak-3"));
    JsonNode alert = items(api, "alerts?kind=greedy_violations&state=firing").get(0);
    assertThat(answers.get("alerts"))
        .filteredOn(stored -> stored.get("id").equals(alert.get("id")))
        .map(stored -> stored.get("started_at"))
        .as("the same incident")
        .containsExactly(alert.get("started_at"));
  }

  /** The run's start, its spike and the polls that show the decision are all stored ones. */
  private static void assertTheOpenRunEnds(String api) {
    eventually(
        () ->
            assertThat(items(api, "trials?settled=true&run_id=" + OPEN_RUN))
                .map(trial -> trial.get("decision_lag_seconds").asDouble())
                .containsExactly(70.0));
  }
}
