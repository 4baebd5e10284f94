package io.fleetwatch.app.web.views;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static io.fleetwatch.app.web.views.SampleFindings.violations;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.testing.Http;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListsTest {
  /** Far older than the retention, as imported history is. */
  private static final Instant START = Instant.parse("2020-03-01T12:00:00Z");

  private static Pipeline pipeline;

  @BeforeAll
  static void start() {
    pipeline = Pipeline.start("views: {max_items: 100}\n", Role.WEB);
    SampleFindings.publishOneOfEach(pipeline, START);
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  @Test
  void aViolationIsOneFlatItemHoweverOftenItIsWritten() {
    pipeline.send(Topics.VIOLATIONS, violations("twice", "a;b", START, 10, 2));
    pipeline.send(Topics.VIOLATIONS, violations("twice", "a;b", START, 2, 11));

    eventually(
        () ->
            assertThat(values("violations?deployment=twice", "position"))
                .containsExactly("2", "10", "11"));
    assertThat(get("violations?exchange_id=a;b&position=2"))
        .isEqualTo(
            Http.parse(
                """
                {"items": [{"id": "twice|a;b|0|000002|greedy", "deployment": "twice", "replica": null,
                  "model": null, "fingerprint": null, "run_id": null, "exchange_id": "a;b", "choice": 0,
                  "time": "2020-03-01T12:00:00Z", "kind": "greedy", "position": 2, "token": " sun",
                  "logprob": -2.9, "best_token": " sea", "best_logprob": -0.3, "gap": 2.6}],
                 "next": null, "truncated": false, "stale": false}
                """));
  }

  @Test
  void aCursorGoesOnFromTheSameItemOnAnotherInstanceAndAfterNewArrivals() {
    for (int i = 0; i < 7; i++) {
      pipeline.send(Topics.VIOLATIONS, violations("paged", "e" + i, START.plusSeconds(i / 2), 0));
    }
    eventually(() -> assertThat(get("violations?deployment=paged").get("items")).hasSize(7));
    JsonNode page = get("violations?deployment=paged&limit=2");
    List<String> seen = new ArrayList<>(page.findValuesAsText("exchange_id"));
    pipeline.send(Topics.VIOLATIONS, violations("paged", "newer", START.plusSeconds(60), 0));

    try (Pipeline other = pipeline.another(Role.WEB)) {
      while (!page.get("next").isNull()) {
        String cursor = page.get("next").asText();
        page = other.get("/api/v1/violations?deployment=paged&limit=2&cursor=" + cursor).json();
        seen.addAll(page.findValuesAsText("exchange_id"));
      }
    }

    assertThat(seen).containsExactly("e6", "e4", "e5", "e2", "e3", "e0", "e1");
  }

  @Test
  void aFloodTruncatesItsOwnDeploymentOnly() {
    int[] positions = IntStream.range(0, 200).toArray();
    pipeline.send(Topics.VIOLATIONS, violations("flood", "x", START.plusSeconds(5), positions));

    eventually(() -> assertThat(truncated("violations?deployment=flood")).isTrue());
    assertThat(truncated("violations")).isTrue();
    assertThat(truncated("violations?since=2020-03-01T12:00:06Z")).isFalse();
    assertThat(truncated("violations?deployment=chat")).isFalse();
    assertThat(values("violations?deployment=chat", "exchange_id")).containsExactly("first");
  }

  @Test
  void anEpisodeIsReplacedByItsRevision() {
    FleetId fleet = FleetId.newBuilder().setResource("revised").build();
    Episode episode = SampleFindings.episode(fleet, START);
    pipeline.send(Topics.EPISODES, Episode.newBuilder(episode).setOutcome(Outcome.OPEN).build());
    pipeline.send(Topics.EPISODES, episode);

    eventually(
        () ->
            assertThat(values("episodes?resource=revised", "outcome")).containsExactly("decided"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          episodes?region=us-east-1&outcome=no-decision,decided&over_limit=true 1
          episodes?region=us-east-1&settled=true 0
          episodes?region=us-east-1&since=2020-03-01T13:12:00+01:00 1
          episodes?region=us-east-1&since=2020-03-01T12:13:00Z 0
          episodes?region=us-east-1&until=2020-03-01T12:05:00Z 0
          episodes?region=us-east-1&since=2020-03-01&until=2020-03-02 1
          episodes?since=1h 0
          lag-windows?fleet=live%7C%7Cus-east-1%7Cendpoint/chat/variant/A&window_seconds=300 1
          token-windows?replica=leaky&replica=healthy 2
          token-windows?model= 2
          replicas?model= 0
          trials?study=spikes&feasible=false 1
          rankings?id=live%7Cspikes 1
          alerts?state=firing&region=us-east-1&since=1m 1
          alerts?state=resolved 0
          """)
  void filters(String path, int matches) {
    eventually(() -> assertThat(get(path.replaceFirst("\\?.*", "")).get("items")).isNotEmpty());

    eventually(() -> assertThat(get(path).get("items")).hasSize(matches));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          violations?deploymnet=chat | Did you mean `deployment`?
          violations?kind=gredy | `kind` is `gredy`, but must be one of greedy, top_k
          violations?limit=1001 | from 1 to 1000
          violations?limit=0 | from 1 to 1000
          violations?limit=1&limit=2 | give it once
          violations?position=-1 | whole number
          violations?since=2020-03-01T12:00:00 | a time with a zone
          violations?since=1h&until=2h | before `until`
          violations?cursor=%21 | the `next` of an earlier answer
          violations?cursor=YWxlcnRzIDEgYQ | the `next` of an earlier answer
          episodes?settled=yes | one of true, false
          fleets?since=1h | not a parameter
          fleet-timeline | `fleet` is required
          """)
  void aBadParameterIsRefusedWithItsCause(String path, String cause) {
    Http.Response response = pipeline.get("/api/v1/" + path);

    assertThat(response.status()).isEqualTo(400);
    assertThat(response.json().get("error").asText()).contains(cause);
  }

  @Test
  void aDeploymentsSharesComeFromItsSummedCounts() {
    eventually(() -> assertThat(values("deployments", "replicas")).containsExactly("2"));

    JsonNode deployment = get("deployments").at("/items/0");
    assertThat(deployment.get("violation_rate").asText()).isEqualTo("0.01");
    assertThat(deployment.get("coverage").asText()).isEqualTo("0.8");
  }

  @Test
  void aReportThatTheTopologyRefusesIsNotOnTheTimeline() {
    FleetId fleet = FleetId.newBuilder().setResource("skewed").build();
    for (Instant time : List.of(Instant.parse("2286-01-01T00:00:00Z"), START)) {
      List<CapacityPoll> polls = List.of(SampleFindings.poll(time, 1, 1));
      pipeline.send(
          Topics.CAPACITY, CapacityReport.newBuilder().setFleet(fleet).setPolls(polls).build());
    }

    eventually(
        () ->
            assertThat(
                    get("fleet-timeline?fleet=live%7C%7C%7Cskewed")
                        .get("desired")
                        .findValuesAsText("time"))
                .containsExactly("2020-03-01T12:00:00Z", "2020-03-01T12:00:10Z"));
  }

  @Test
  void aDeadLettersBytesAreNotServed() {
    eventually(() -> assertThat(values("dead-letters", "value_bytes")).containsExactly("8"));

    assertThat(values("dead-letters", "value")).isEmpty();
  }

  private static boolean truncated(String path) {
    return get(path).get("truncated").asBoolean();
  }

  private static List<String> values(String path, String member) {
    return get(path).findValuesAsText(member);
  }

  private static JsonNode get(String path) {
    Http.Response response = pipeline.get("/api/v1/" + path);
    assertThat(response.status()).as(response.body()).isEqualTo(200);
    return response.json();
  }
}
