package io.fleetwatch.app.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Rows;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.streams.lag.state.LagSettings;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The routes and the {@code runs} commands that call them. Each test has a fleet of its own. */
class RecordingRoutesTest {
  private static final FleetPolicy POLICY =
      FleetPolicy.newBuilder().setName("tokens-v2").setMaxCapacity(8).build();

  private static Pipeline pipeline;

  @BeforeAll
  static void startWithPolledFleets() {
    Pipeline first = Pipeline.start("", Role.NOTIFY);
    for (FleetId fleet :
        List.of(
            fleet("polled", "eu-west-1"), fleet("twin", "eu-west-1"), fleet("twin", "us-east-1"))) {
      first.send(
          Topics.FLEET_STATUS,
          FleetStatus.newBuilder()
              .setFleet(fleet)
              .setLimitSeconds(120)
              .setPolicy(POLICY)
              .setLastPoll(CapacityPoll.newBuilder().setTime(Instant.now()).build())
              .build());
    }
    pipeline = first.restart(Role.WEB);
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  @Test
  void keepsGoodRowsUnderThePollersFleetAndNamesTheOthers() {
    Http.Response reply =
        pipeline.post(
            "/api/v1/capacity",
            """
            time;resource;region;desired;current
            1773133200;polled;;2;1
            1773133200;twin;;2;1
            1773133200;twin;us-east-1;2;1
            1773133200;unpolled;;2;1
            1773133210;polled;;two;1
            2199-01-01T00:00:00Z;polled;;2;1
            1773133200;polled;eu-west-1;3;1
            """);

    assertThat(reply.status()).isEqualTo(202);
    assertThat(reply.json().get("accepted").asInt()).isEqualTo(3);
    assertThat(reply.json().get("rejected").findValuesAsText("line"))
        .containsExactly("3", "6", "7", "8");
    assertThat(reply.body())
        .contains("twin in eu-west-1 or twin in us-east-1", "is not a number", "in the future");
    assertThat(pipeline.all(Topics.CAPACITY))
        .extracting(report -> report.getFleet())
        .containsExactlyInAnyOrder(
            fleet("polled", "eu-west-1"), fleet("twin", "us-east-1"), fleet("unpolled", ""));
  }

  @Test
  void takesAJsonArray() {
    String rows =
        "[{\"time\":1773133200,\"resource\":\"m\",\"signal\":\"latency\",\"period_seconds\":60,\"value\":2.5}]";

    assertThat(pipeline.post("/api/v1/metrics", rows).status()).isEqualTo(202);
    assertThat(pipeline.all(Topics.METRICS).get(0).getPoints().get(0).getValue()).isEqualTo(2.5);
  }

  @Test
  void refusesATableOfAnotherKind() {
    Http.Response reply =
        pipeline.post("/api/v1/requests", "time,resource,desired,current\n1773133200,a,1,1");

    assertThat(reply.status()).isEqualTo(400);
    assertThat(reply.json().get("error").asText())
        .startsWith("line 1: missing column total, breached");
  }

  @Test
  void acceptsNothingThatKafkaHasNotAcknowledged() {
    KafkaSink closed = pipeline.cluster().sink();
    closed.close();
    Rows rows =
        new Rows(
            "runs",
            ("run_id,resource,start\nlost,lost," + Instant.now()).getBytes(StandardCharsets.UTF_8),
            Lease.unlimited());

    try (RowPublisher recorder =
        new RowPublisher(
            pipeline.cluster(), closed, Clock.systemUTC(), List.of(), 100, LagSettings.DEFAULTS)) {
      assertThatThrownBy(() -> recorder.marks(rows.runMarks())).isInstanceOf(KafkaException.class);
      assertThat(recorder.runs()).noneMatch(listed -> listed.fleet().getResource().equals("lost"));
    }
  }

  @Test
  void mergesMarksAndRefusesThoseThatCannotStand() {
    Http.Response reply =
        pipeline.post(
            "/api/v1/runs",
            """
            {"run_id": "m1", "resource": "marks", "config": "c", "start": 1773133200}
            {"run_id": "m2", "resource": "marks", "start": 1773139000}
            {"run_id": "m1", "spike": 1773133500}
            {"run_id": "m1", "end": 1773133100}
            {"run_id": "m1", "end": 1773134400}
            {"run_id": "m1", "resource": "marks", "start": 1773133300}
            {"run_id": "m3", "resource": "marks", "start": 1773134400}
            {"run_id": "m4", "end": 1773134400}
            """);

    assertThat(reply.json().get("rejected").findValuesAsText("reason"))
        .satisfiesExactly(
            reason -> assertThat(reason).contains("would overlap run m1", "end that one first"),
            reason -> assertThat(reason).contains("before its start"),
            reason -> assertThat(reason).contains("use a new id"),
            reason -> assertThat(reason).contains("no run has this id"));
    JsonNode first = pipeline.get("/api/v1/runs?resource=marks&limit=1").json();
    JsonNode second =
        pipeline.get("/api/v1/runs?resource=marks&cursor=" + first.get("next").asText()).json();
    assertThat(first.findValuesAsText("run_id")).containsExactly("m3");
    assertThat(
            Stream.of("config", "start", "spike", "end")
                .map(field -> second.at("/items/0/" + field).asText()))
        .containsExactly(
            "c", "2026-03-10T09:00:00Z", "2026-03-10T09:05:00Z", "2026-03-10T09:20:00Z");
    assertThat(second.get("next").isNull()).isTrue();
    assertThat(pipeline.get("/api/v1/runs?studdy=x").status()).isEqualTo(400);
  }

  @Test
  void publishesRunsOldestFirstAndLosesOnlyABrokenLastLine() {
    Http.Response reply =
        pipeline.post(
            "/api/v1/runs",
            """
            {"run_id": "june", "resource": "weeks", "start": 1749500000, "end": 1749501200}
            {"run_id": "may", "resource": "weeks", "start": 1747000000, "end": 1747001200}
            {"run_id": "july", "resou\
            """);

    assertThat(reply.json().get("rejected").findValuesAsText("line")).containsExactly("3");
    assertThat(pipeline.all(Topics.RUNS))
        .filteredOn(report -> report.getFleet().getResource().equals("weeks"))
        .extracting(report -> report.getRuns().get(0).getRunId())
        .containsExactly("may", "june");
  }

  @Test
  void aScriptMarksARunThatRecordsItsFleetsPolicy() {
    Cli started =
        runs(
            "start",
            "--resource",
            "polled",
            "--config",
            "tokens",
            "--mix",
            "heavy",
            "--max-lag",
            "90s");
    String id = started.out().strip();
    Cli overlapping = runs("start", "--resource", "polled");
    List<Cli> steps =
        List.of(
            runs("spike", "--resource", "polled"),
            runs("tally", "--run-id", id, "--last", "1s", "--total", 50, "--breached", 2),
            runs("end", "--run-id", id));

    assertThat(started.err()).contains("Its policy is tokens-v2");
    assertThat(overlapping.code()).isEqualTo(2);
    assertThat(steps).extracting(Cli::code).containsOnly(0);
    JsonNode run = runs("list", "--json", "--run-id", id).jsonLines().get(0);
    assertThat(run.at("/policy/max_capacity").asInt()).isEqualTo(8);
    assertThat(run.get("max_lag_seconds").asDouble()).isEqualTo(90);
    assertThat(run.hasNonNull("spike") && run.hasNonNull("end")).isTrue();
    assertThat(tallies("polled")).extracting(RequestTally::getBreached).containsExactly(2L);
    assertThat(runs("list").out()).contains(id, "polled (eu-west-1)");
  }

  @Test
  void aRunDeclaredLaterDoesNotTakeTodaysPolicy() {
    runs(
        "start",
        "--resource",
        "twin",
        "--region",
        "us-east-1",
        "--run-id",
        "old",
        "--at",
        "2026-03-10T09:00:00Z");

    assertThat(listed("old").get("policy").isNull()).isTrue();
  }

  @Test
  void sendsAFileOfTallies() {
    Path file =
        Scratch.file(
            "tallies.csv",
            "time,resource,total,breached\n1773133200,file,9,1\n1773133260,file,1,9");

    Cli sent = runs("tallies", file);

    assertThat(sent.code()).isEqualTo(2);
    assertThat(sent.err()).contains("tallies.csv, line 3: breached");
    assertThat(tallies("file")).extracting(RequestTally::getTotal).containsExactly(9L);
  }

  @Test
  void execEndsTheRunOfAFailingCommandAndExitsAsItDid() {
    Path seen = Scratch.folder().resolve("id");

    Cli failed =
        runs(
            "exec",
            "--resource",
            "exec",
            "--run-id",
            "e1",
            "--",
            "sh",
            "-c",
            "printf %s \"$FLEETWATCH_RUN_ID\" > \"$0\"; exit 7",
            seen);
    Cli missing =
        runs("exec", "--resource", "exec", "--run-id", "e2", "--", seen.resolveSibling("absent"));

    assertThat(failed.code()).isEqualTo(7);
    assertThat(seen).hasContent("e1");
    assertThat(missing.code()).isEqualTo(127);
    assertThat(Stream.of("e1", "e2")).allMatch(id -> listed(id).hasNonNull("end"));
  }

  @Test
  void execEndsTheRunAndTheCommandWhenItIsStopped() throws Exception {
    Path pid = Scratch.folder().resolve("pid");
    try (Child exec =
        Cli.spawn(
            "runs",
            "exec",
            "--url",
            pipeline.url(""),
            "--resource",
            "stopped",
            "--run-id",
            "s1",
            "--",
            "sh",
            "-c",
            "echo $$ > \"$0\"; echo ready; exec sleep 600",
            pid)) {
      exec.untilLogged("ready");

      assertThat(exec.terminate()).isEqualTo(143);
      assertThat(listed("s1").hasNonNull("end")).isTrue();
      assertThat(ProcessHandle.of(Long.parseLong(Files.readString(pid).strip()))).isEmpty();
    }
  }

  private static JsonNode listed(String id) {
    return pipeline.get("/api/v1/runs?run_id=" + id).json().at("/items/0");
  }

  private static List<RequestTally> tallies(String resource) {
    return pipeline.all(Topics.REQUESTS).stream()
        .filter(report -> report.getFleet().getResource().equals(resource))
        .map(RequestReport::getTallies)
        .flatMap(List::stream)
        .toList();
  }

  private static Cli runs(String command, Object... args) {
    List<Object> line = new ArrayList<>(List.of("runs", command, "--url", pipeline.url("")));
    line.addAll(List.of(args));
    return Cli.run(line.toArray());
  }

  private static FleetId fleet(String resource, String region) {
    return FleetId.newBuilder().setResource(resource).setRegion(region).build();
  }
}
