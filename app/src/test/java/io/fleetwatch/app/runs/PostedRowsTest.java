package io.fleetwatch.app.runs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.testing.TappedServe;
import io.fleetwatch.testing.Http;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a whole service on 512 MB does with tables that it can't or shouldn't take. */
class PostedRowsTest {
  private static final String POLLS = "time,resource,desired,current\n";

  private final TappedServe serve = TappedServe.shared();
  private final Instant now = Instant.now();

  @Test
  void twoTablesOf32MbAtOnceAreRefusedAndAStreamSurvives() {
    String table =
        IntStream.range(0, 1_600_000)
            .mapToObj(i -> (now.getEpochSecond() - i) + ",huge,1,1\n")
            .collect(joining("", POLLS, ""));

    serve.assertSurvives(
        () -> {
          List<CompletableFuture<Http.Response>> both =
              Stream.generate(() -> postAside(table)).limit(2).toList();
          assertThat(both).allSatisfy(reply -> assertThat(reply.join().status()).isIn(413, 503));

          Http.Response alone = serve.post("/api/v1/capacity", table);
          assertThat(alone.status()).isEqualTo(413);
          assertThat(alone.body()).contains("memory");
          assertThat(serve.post("/api/v1/capacity", POLLS + now + ",huge,1,1").status())
              .isEqualTo(202);
        });
  }

  @Test
  void takesATableThatNearlyFillsTheBudget() {
    // Repeats cost the reader as much as new rows do, and spare the topology.
    String table = POLLS + (now.getEpochSecond() + ",large,1,1\n").repeat(200_000);

    Http.Response reply = serve.post("/api/v1/capacity", table);

    assertThat(reply.json().path("accepted").asInt()).as(reply.body()).isEqualTo(200_000);
  }

  @Test
  void refusesRowsThatWouldBecomeDeadLetters() {
    serve.post("/api/v1/capacity", POLLS + now + ",aged,1,1");
    String polls = POLLS + daysAgo(2) + ",aged,1,1\n" + daysAgo(4) + ",aged,1,1\nTotal,,2,2";
    serve.process().until(() -> serve.post("/api/v1/capacity", polls).status() != 503);

    Http.Response late = serve.post("/api/v1/capacity", polls);
    Http.Response marks =
        serve.post(
            "/api/v1/runs",
            "run_id,resource,start,end\nold,aged,%s,%s\n%s,aged,%s,"
                .formatted(daysAgo(9), daysAgo(8), "r".repeat(300), now));

    assertThat(late.json().get("accepted").asInt()).isEqualTo(1);
    assertThat(late.json().get("rejected").findValuesAsText("line")).containsExactly("3");
    assertThat(late.body()).contains("lag.lateness", "a row of totals");
    assertThat(marks.status()).isEqualTo(400);
    assertThat(marks.body()).contains("takes none before", "run_id has 300 characters");
  }

  private Instant daysAgo(int days) {
    return now.minus(Duration.ofDays(days));
  }

  private CompletableFuture<Http.Response> postAside(String table) {
    return CompletableFuture.supplyAsync(
        () -> serve.post("/api/v1/capacity", table), task -> new Thread(task).start());
  }
}
