package io.fleetwatch.app.service;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.TappedServe;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Patience;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Valid rows that strain the rules, posted to a service that is relaying a stream. */
class AwkwardFleetsTest {
  private static final Path MIXED_WIDTHS = Path.of("../testdata/field/studies/mixed-bucket-widths");

  private final TappedServe serve = TappedServe.shared();
  private final Instant start =
      Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(10));

  @Test
  void bucketsOfDifferentWidthsAtARunsEndGiveItsTrial() {
    serve.assertSurvives(
        () -> {
          for (String table : List.of("capacity", "metrics", "runs")) {
            post(
                table,
                Files.readString(MIXED_WIDTHS.resolve(table + ".csv"))
                    .replace("/chat/", "/widths/"));
          }

          awaitItem("trials?run_id=r1", trial -> trial.path("outcome").asText().equals("decided"));
        });
  }

  @Test
  void aRankingTooLargeForARecordIsCutToItsBestConfigurations() {
    // Each configuration lists the mixes that it missed, so a few runs make a large ranking.
    String name = "構".repeat(241) + "%03d";
    String rows =
        IntStream.range(0, 64)
            .mapToObj(
                i ->
                    String.join(
                        ",",
                        name.formatted(i),
                        "wide",
                        "wide",
                        name.formatted(i),
                        name.formatted(i),
                        start.plusSeconds(60L * i).toString(),
                        start.plusSeconds(60L * i + 60).toString()))
            .collect(joining("\n", "run_id,resource,study,config,mix,start,end\n", "\n"));

    serve.assertSurvives(
        () -> {
          post("runs", rows);
          post("capacity", "time,resource,desired,current\n%s,wide,1,1\n".formatted(minute(64)));

          JsonNode ranking =
              awaitItem(
                  "rankings?study=wide",
                  item -> Instant.parse(item.path("time").asText()).equals(minute(64)));
          assertThat(ranking.path("warnings").findValuesAsText("code")).contains("truncated");
          assertThat(ranking.path("configs").size()).isBetween(10, 63);
        });
  }

  @Test
  void everyRouteAgreesOnARunsEndAndOnAPollPostedTwice() {
    post(
        "runs",
        "run_id,resource,study,config,start,end\ntwice,twice,twice,a,%s,%s\n"
            .formatted(minute(0), minute(20)));
    post("runs", "run_id,end\ntwice,%s\n".formatted(minute(30)));
    post("runs", "run_id,spike\ntwice,%s\n".formatted(minute(25)));
    String polls = "time,resource,desired,current\n";
    post("capacity", polls + "%s,twice,1,1\n%s,twice,3,\n".formatted(minute(24), minute(26)));
    post("capacity", polls + "%s,twice,1,2\n".formatted(minute(26)));

    JsonNode trial =
        awaitItem(
            "trials?run_id=twice", item -> item.path("availability_lag_seconds").asInt() == 60);
    JsonNode episode =
        awaitItem("episodes?run_id=twice", item -> item.path("peak_desired").asInt() == 3);
    await()
        .atMost(Patience.LIMIT)
        .untilAsserted(
            () -> {
              JsonNode chart = serve.get("/api/v1/fleet-timeline?fleet=live%7C%7C%7Ctwice").json();
              assertThat(
                      List.of(
                          trial,
                          chart.at("/runs/0"),
                          serve.get("/api/v1/runs?run_id=twice").json().at("/items/0")))
                  .map(run -> Instant.parse(run.path("end").asText()))
                  .containsOnly(minute(30));
              assertThat(lastValue(chart.path("desired")))
                  .isEqualTo(episode.path("peak_desired").asInt());
              assertThat(lastValue(chart.path("current"))).isEqualTo(2);
            });
  }

  private static int lastValue(JsonNode series) {
    int last = -1;
    for (JsonNode value : series.findValues("value")) {
      last = value.isNumber() ? value.asInt() : last;
    }
    return last;
  }

  private Instant minute(int minute) {
    return start.plus(Duration.ofMinutes(minute));
  }

  private void post(String table, String rows) {
    Http.Response reply = serve.post("/api/v1/" + table, rows);

    assertThat(reply.status()).as(reply.body()).isEqualTo(202);
  }

  private JsonNode awaitItem(String list, Predicate<JsonNode> wanted) {
    return await()
        .atMost(Patience.LIMIT)
        .until(
            () -> serve.get("/api/v1/" + list).json().at("/items/0"),
            item -> !item.isMissingNode() && wanted.test(item));
  }
}
