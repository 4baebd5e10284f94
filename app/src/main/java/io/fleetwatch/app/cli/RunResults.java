package io.fleetwatch.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.runs.RunsClient;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.text.RecordJson;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.recordings.Doubts;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends the files that a load tool wrote to the service, as one run's tallies and metrics. */
final class RunResults {
  /** Well within what the service takes in one request. */
  private static final int ROWS_PER_POST = 10_000;

  private final RunsClient client;
  private final JsonNode run;
  private final PrintWriter err;

  /** The run is as the service lists it. */
  RunResults(RunsClient client, JsonNode run, PrintWriter err) {
    this.client = client;
    this.run = run;
    this.err = err;
  }

  /** Reads the run again for the marks that its command made, and returns an exit code. */
  static int sendOnceEnded(RunsClient client, JsonNode started, List<Path> files, PrintWriter err) {
    try {
      JsonNode run = client.runs(RunsCommand.filters(started)).stream().findFirst().orElse(started);
      return new RunResults(client, run, err).send(files) ? Exit.FINE : Exit.BAD_INPUT;
    } catch (IOException | UserError e) {
      err.println(Terminal.text("fleetwatch: " + Failures.describe(e)));
      return sayUnsent(started, err);
    }
  }

  static int sayUnsent(JsonNode run, PrintWriter err) {
    String id = RunsCommand.shellWord(run.path("run_id").asText());
    err.println(
        Terminal.text(
            "The results were not all sent. Send them with `runs results --run-id %s FILE`."
                .formatted(id)));
    return Exit.FAILED;
  }

  /** Tells whether everything in the files now counts. */
  boolean send(List<Path> files) throws IOException {
    FleetId fleet = FleetId.newBuilder().setResource(run.path("resource").asText()).build();
    Reading reading = Reading.ofRun(fleet, marks(), files);
    Problems.print(reading, err);
    // Without one generator's file, the others' would give a plausible wrong breach.
    if (reading.has(Severity.FATAL)) {
      return false;
    }
    Recording recording = reading.recordings().get(0);
    post("requests", recording.tallies().stream().map(RecordJson::of).toList());
    post("metrics", recording.points().stream().map(RecordJson::of).toList());
    boolean failuresOnly = Boolean.TRUE.equals(recording.runs().get(0).getFailuresOnly());
    if (!recording.tallies().isEmpty() && failuresOnly != run.path("failures_only").asBoolean()) {
      client.postRow("runs", RunsCommand.identity(run).put("failures_only", failuresOnly));
    }
    Doubts doubts = Doubts.of(reading.problems());
    boolean counts = !recording.tallies().isEmpty() || !recording.points().isEmpty();
    if (counts && (doubts.badInput() != null || doubts.inputAssumed() != null)) {
      client.postRow(
          "runs",
          RunsCommand.identity(run)
              .put("bad_input", doubts.badInput())
              .put("input_assumed", doubts.inputAssumed()));
    }
    return counts && !reading.has(Severity.ERROR);
  }

  private Run marks() {
    JsonNode slo =
        run.hasNonNull("slo_seconds") ? run.get("slo_seconds") : run.at("/policy/slo_seconds");
    return Run.newBuilder()
        .setRunId(run.path("run_id").asText())
        .setStart(time("start"))
        .setSpike(time("spike"))
        .setEnd(time("end"))
        .setSloSeconds(slo.isNumber() ? Double.valueOf(slo.asDouble()) : null)
        .build();
  }

  private @Nullable Instant time(String mark) {
    return run.hasNonNull(mark) ? Instant.parse(run.get(mark).asText()) : null;
  }

  private void post(String table, List<ObjectNode> facts) throws IOException {
    for (int from = 0; from < facts.size(); from += ROWS_PER_POST) {
      client.postRows(
          table,
          facts.stream()
              .skip(from)
              .limit(ROWS_PER_POST)
              .map(fact -> fact.<ObjectNode>setAll(RunsCommand.identity(run)))
              .toList());
    }
  }
}
