package io.fleetwatch.app.runs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The {@code runs} commands against a stand-in for the service, which can fail on cue. */
class RunsCommandTest {
  private static final Path K6 = Path.of("../testdata/tools/k6.csv.gz");

  private final ObjectNode run =
      JsonNodeFactory.instance
          .objectNode()
          .put("run_id", "r1")
          .put("resource", "chat")
          .put("region", "")
          .put("account", "");
  private final List<JsonNode> posted = new CopyOnWriteArrayList<>();
  private volatile BooleanSupplier lists = () -> true;
  private volatile Runnable onPost = () -> {};
  private HttpServer server;

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void anIntervalThatBeganJustAfterTheSpikeBeginsAtIt() {
    String spike = spikeSecondsAgo(62);

    Cli tally = Cli.run(line("tally", "--last", "60s", "--total", 1200, "--breached", 37));

    assertThat(posted.get(0).get("time").asText()).isEqualTo(spike);
    assertThat(tally.err()).contains("from the spike");
  }

  @Test
  void theSecondOfShortIntervalsKeepsItsOwnTime() {
    String spike = spikeSecondsAgo(8);

    Cli.run(line("tally", "--last", "4s", "--total", 80, "--breached", 3));

    assertThat(posted.get(0).get("time").asText()).isNotEqualTo(spike);
  }

  @Test
  void anIntervalThatBeganWellAfterTheSpikeKeepsItsTimeAndWarns() {
    String spike = spikeSecondsAgo(90);

    Cli tally = Cli.run(line("tally", "--last", "60s", "--total", 1200, "--breached", 37));

    assertThat(posted.get(0).get("time").asText()).isNotEqualTo(spike);
    assertThat(tally.err()).contains("understates breach");
  }

  @Test
  void execEndsARunThatItCannotReadBack() {
    lists = () -> false;

    Cli exec = Cli.run(line("exec", "--resource", "chat", "--", "true"));

    assertThat(exec.code()).isNotZero();
    assertThat(posted).extracting(row -> row.has("end")).containsExactly(false, true);
  }

  @Test
  void execSendsTheResultsOfALoadToolThatExitsWithAnError() {
    run.put("start", "2026-12-29T04:40:00Z").put("end", "2026-12-29T04:50:00Z");
    run.putObject("policy").put("slo_seconds", 2);

    Cli exec = Cli.run(line("exec", "--resource", "chat", "--results", K6, "--", "false"));

    assertThat(exec.code()).isEqualTo(1);
    assertThat(posted.stream().mapToInt(row -> row.path("total").asInt()).sum()).isEqualTo(20);
    assertThat(posted.stream().mapToInt(row -> row.path("breached").asInt()).sum()).isEqualTo(6);
  }

  @Test
  void execFailsIfTheResultsAreThoseOfAnEarlierRun() {
    run.put("start", "2026-12-29T05:00:00Z");

    Cli exec = Cli.run(line("exec", "--resource", "chat", "--results", K6, "--", "true"));

    assertThat(exec.code()).isEqualTo(2);
    assertThat(exec.err()).contains("lie outside run r1");
    assertThat(posted).extracting(row -> row.has("end")).containsExactly(false, true);
  }

  @Test
  void whatWasAssumedOfResultsGoesToTheirRun() {
    run.put("start", "2026-12-29T04:40:00Z");

    Cli results = Cli.run(line("results", K6));

    assertThat(results.code()).isZero();
    assertThat(posted.get(posted.size() - 1).path("input_assumed").asText()).contains("no SLO");
    assertThat(posted).anyMatch(row -> row.path("failures_only").asBoolean());
  }

  @Test
  void theAdviceForARunLeftOpenNamesIt() {
    Path ran = Scratch.folder().resolve("ran");
    lists = () -> !Files.exists(ran);

    Cli exec = Cli.run(line("exec", "--resource", "chat", "--", "touch", ran));
    Cli start = Cli.run(line("start", "--resource", "chat"));

    assertThat(List.of(exec.err(), start.err()))
        .allSatisfy(err -> assertThat(err).contains("`runs end --run-id r1 --at "));
  }

  @Test
  void execEndsTheRunWhenItIsStoppedWhileStartingIt() {
    CompletableFuture<Long> pid = new CompletableFuture<>();
    onPost = () -> ProcessHandle.of(pid.join()).ifPresent(ProcessHandle::destroy);
    try (Child exec = Cli.spawn(line("exec", "--resource", "chat", "--", "cat"))) {
      pid.complete(exec.pid());

      assertThat(exec.awaitExit()).isEqualTo(143);
      assertThat(posted).extracting(row -> row.has("end")).containsExactly(false, true);
    }
  }

  @Test
  void execStopsWhatAScriptLeavesBehindWhenBothAreStopped() throws IOException {
    Path pids = Scratch.folder().resolve("pids");
    // Like a script that cleans up, it outlives the signal by a moment and then exits by itself.
    String script = "trap 'sleep 1; exit' TERM; sleep 600 & echo $$ $! > \"$0\"; echo ready; wait";
    try (Child exec =
        Cli.spawn(line("exec", "--resource", "chat", "--", "sh", "-c", script, pids))) {
      exec.untilLogged("ready");
      String[] started = Files.readString(pids).strip().split(" ", 2);
      ProcessHandle generator = ProcessHandle.of(Long.parseLong(started[1])).orElseThrow();
      try {
        ProcessHandle.of(Long.parseLong(started[0])).orElseThrow().destroy();
        exec.terminate();

        // An orphan that has ended counts as alive until it is reaped, but has no command.
        assertThat(generator.info().command()).isEmpty();
      } finally {
        generator.destroyForcibly();
      }
    }
  }

  private String spikeSecondsAgo(int seconds) {
    String spike = Instant.now().minusSeconds(seconds).toString();
    run.put("spike", spike);
    return spike;
  }

  private Object[] line(String command, Object... args) {
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    List<Object> line = new ArrayList<>(List.of("runs", command, "--url", url, "--run-id", "r1"));
    line.addAll(List.of(args));
    return line.toArray();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String reply = "{\"items\": [" + run + "]}";
    int status = 200;
    if (exchange.getRequestMethod().equals("POST")) {
      new String(exchange.getRequestBody().readAllBytes(), UTF_8)
          .lines()
          .map(Http::parse)
          .forEach(posted::add);
      onPost.run();
      reply = "{\"rejected\": []}";
    } else if (!lists.getAsBoolean()) {
      status = 403;
      reply = "{\"error\": \"refused\"}";
    }
    try (exchange) {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(reply.getBytes(UTF_8));
    }
  }
}
