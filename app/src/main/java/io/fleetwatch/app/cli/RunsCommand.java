package io.fleetwatch.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.runs.RunsClient;
import io.fleetwatch.app.runs.WrappedCommand;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.app.text.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "runs",
    description = "Marks a study's runs from a load-test script, through a running `serve`.")
final class RunsCommand {
  /** The columns that identify a run, and the variables in which {@code exec} passes them on. */
  static final Map<String, String> ENVIRONMENT =
      Map.of(
          "run_id",
          "FLEETWATCH_RUN_ID",
          "resource",
          "FLEETWATCH_RESOURCE",
          "region",
          "FLEETWATCH_REGION",
          "account",
          "FLEETWATCH_ACCOUNT");

  private static final String AT =
      "When, in ISO 8601 or epoch seconds. Default: now, by this machine's clock. A mark moves only with this.";
  private static final String WHICH =
      "Without options, it means the run of `runs exec`, or else the only open run.";
  private static final String RESULTS =
      "The results of k6, Locust, JMeter, `vllm bench serve` or GuideLLM.";
  private static final Duration BRIEFLY = Duration.ofSeconds(2);

  /** A run left open blocks the next one, so its end waits out a restart of the service. */
  private static final Duration THROUGH_A_RESTART = Duration.ofMinutes(1);

  /** How long a script may take to get from marking the spike to timing its load. */
  private static final Duration SPIKE_SLACK = Duration.ofSeconds(10);

  private static final int CANNOT_RUN = 127;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Command(description = "Starts a run and prints its id.")
  int start(
      @Mixin NewRun run,
      @Option(names = "--at", paramLabel = "TIME", description = AT) @Nullable String at,
      @Mixin ServiceOptions service)
      throws IOException {
    RunsClient client = service.client(BRIEFLY);
    Map<String, String> names = run.start(client, at);
    try {
      out().println(Terminal.text(NewRun.announce(client, names, err()).path("run_id").asText()));
    } catch (IOException | UserError e) {
      sayStillOpen(row(names), Instant.now().toString());
      throw e;
    }
    return Exit.FINE;
  }

  @Command(description = {"Marks the moment that a run's load rises.", WHICH})
  int spike(
      @Mixin RunChoice choice,
      @Option(names = "--at", paramLabel = "TIME", description = AT) @Nullable String at,
      @Mixin ServiceOptions service)
      throws IOException {
    RunsClient client = service.client(BRIEFLY);
    mark(client, choice.find(client), "spike", at);
    return Exit.FINE;
  }

  @Command(description = {"Ends a run.", WHICH})
  int end(
      @Mixin RunChoice choice,
      @Option(names = "--at", paramLabel = "TIME", description = AT) @Nullable String at,
      @Mixin ServiceOptions service)
      throws IOException {
    RunsClient client = service.client(BRIEFLY);
    mark(client, choice.find(client), "end", at);
    return Exit.FINE;
  }

  @Command(
      description = {
        "Sends the count of a run's requests in one interval.",
        WHICH,
        "One tally must begin exactly at the spike, or quiet requests are counted too. With --last,"
            + " one that begins just after the spike is moved to it. Use --at for intervals of unequal"
            + " length, because two tallies at one time count as one."
      })
  int tally(
      @Option(names = "--total", required = true, paramLabel = "N", description = "Requests sent.")
          long total,
      @Option(
              names = "--breached",
              required = true,
              paramLabel = "N",
              description = "Those that were slow or failed.")
          long breached,
      @Option(
              names = "--last",
              paramLabel = "DURATION",
              description = "The length of the interval, which has just ended.")
          @Nullable Duration last,
      @Option(names = "--at", paramLabel = "TIME", description = "Or the time that it began.")
          @Nullable String at,
      @Mixin RunChoice choice,
      @Mixin ServiceOptions service)
      throws IOException {
    if ((last == null) == (at == null)) {
      throw new UserError("Say when the interval began, with either --last or --at.");
    }
    Instant now = Instant.now();
    RunsClient client = service.client(BRIEFLY);
    JsonNode run = choice.find(client);
    String time = last == null ? at : startOfInterval(run, now, last).toString();
    client.postRow(
        "requests", identity(run).put("time", time).put("total", total).put("breached", breached));
    return Exit.FINE;
  }

  /**
   * A tally lasts until the next, so one stamped just after the spike would carry the quiet one
   * before it into the trial. Half an interval at most keeps the second tally off the first's time.
   */
  private Instant startOfInterval(JsonNode run, Instant end, Duration length) {
    Instant start = end.minus(length);
    Instant spike = run.hasNonNull("spike") ? Instant.parse(text(run, "spike")) : start;
    Duration late = Duration.between(spike, start);
    if (!start.isAfter(spike) || late.compareTo(length) >= 0) {
      return start;
    }
    String began =
        String.format(
            Locale.ROOT, "This interval began %.1f s after the spike", late.toMillis() / 1000.0);
    if (late.compareTo(SPIKE_SLACK) <= 0 && late.compareTo(length.dividedBy(2)) < 0) {
      err().println(began + ", and is counted from the spike.");
      return spike;
    }
    err()
        .println(
            began
                + ". Unless another began at the spike, the quiet one before it counts too, which"
                + " understates breach. Give `runs spike` and `runs tally` the same --at.");
    return start;
  }

  @Command(
      description =
          "Sends a table of request tallies, with the columns time, resource, total and breached.")
  int tallies(
      @Parameters(paramLabel = "FILE", description = "CSV or JSON Lines; - for standard input.")
          Path file,
      @Mixin ServiceOptions service)
      throws IOException {
    boolean piped = file.toString().equals("-");
    if (!piped && !Files.isReadable(file)) {
      throw new UserError("Can't read " + file + ".");
    }
    JsonNode reply =
        service
            .client(BRIEFLY)
            .post("requests", piped ? System.in.readAllBytes() : Files.readAllBytes(file));
    Stream.of("warnings", "rejected")
        .flatMap(list -> reply.path(list).valueStream())
        .forEach(
            p ->
                err()
                    .println(
                        Terminal.text(
                            "%s, line %d: %s"
                                .formatted(
                                    file, p.path("line").asInt(), p.path("reason").asText()))));
    err().println("Tallies sent: " + reply.path("accepted").asLong());
    return reply.path("rejected").isEmpty() ? Exit.FINE : Exit.BAD_INPUT;
  }

  @Command(
      description = {
        "Sends the files that a load tool wrote, in place of a run's tallies, never beside them.",
        WHICH
      })
  int results(
      @Parameters(paramLabel = "FILE", arity = "1..*", description = RESULTS) List<Path> files,
      @Mixin RunChoice choice,
      @Mixin ServiceOptions service)
      throws IOException {
    RunsClient client = service.client(BRIEFLY);
    return new RunResults(client, choice.find(client), err()).send(files)
        ? Exit.FINE
        : Exit.BAD_INPUT;
  }

  @Command(description = "Lists runs, latest first.")
  int list(
      @Option(names = "--study", paramLabel = "NAME", description = "Only this study's.")
          @Nullable String study,
      @Mixin RunChoice choice,
      @Option(names = "--json", description = "Print JSON Lines.") boolean json,
      @Mixin ServiceOptions service)
      throws IOException {
    Map<String, String> filters = choice.given();
    filters.compute("study", (name, absent) -> study);
    List<JsonNode> runs = service.client(BRIEFLY).runs(filters);
    if (json) {
      runs.forEach(run -> out().println(Terminal.json(run)));
    } else if (runs.isEmpty()) {
      err().println("No runs.");
    } else {
      TextTable table =
          new TextTable("<run", "<study", "<config", "<mix", "<start", "<spike", "<end", "<fleet");
      for (JsonNode run : runs) {
        table.row(
            text(run, "run_id"),
            text(run, "study"),
            text(run, "config"),
            text(run, "mix"),
            time(run, "start", "-"),
            time(run, "spike", "-"),
            time(run, "end", "open"),
            fleet(run));
      }
      table.lines().forEach(out()::println);
    }
    return Exit.FINE;
  }

  @Command(
      showEndOfOptionsDelimiterInUsageHelp = true,
      description = {
        "Wraps a load test in a run, which ends however the command does, and exits as it did.",
        "The command gets $FLEETWATCH_URL, $FLEETWATCH_RUN_ID, $FLEETWATCH_RESOURCE, $FLEETWATCH_REGION"
            + " and $FLEETWATCH_ACCOUNT, so `runs spike` and `runs tally` need no options.",
        "On Ctrl-C or SIGTERM, the command and its children get 2 s to exit, then SIGTERM, and"
            + " SIGKILL 10 s later. A daemon can be missed."
      },
      exitCodeList = {
        "any:The command's own, if it failed.",
        "2:Bad usage, or a results file can't be used.",
        "4:The run could not be ended in a minute of trying. The command to end it is printed.",
        "127:The command could not start."
      })
  int exec(
      @Mixin NewRun described,
      @Option(
              names = "--results",
              paramLabel = "FILE",
              description = {
                RESULTS,
                "Sent once the command has ended, even if it failed. Repeat it for several files."
              })
          @Nullable List<Path> results,
      @Mixin ServiceOptions service,
      @Parameters(
              paramLabel = "COMMAND",
              arity = "1..*",
              description = "The load test and its arguments.")
          List<String> command)
      throws IOException {
    RunsClient client = service.client(BRIEFLY);
    RunsClient patient = service.client(THROUGH_A_RESTART);
    try (WrappedCommand wrapped = new WrappedCommand(command)) {
      Map<String, String> names = described.start(client, null);
      JsonNode run;
      try {
        run = NewRun.announce(client, names, err());
      } catch (IOException | UserError e) {
        endWrapped(patient, row(names), false);
        throw e;
      }
      int code = runWrapped(wrapped, client.url(), run);
      boolean ended = endWrapped(patient, run, true);
      int own = ended ? Exit.FINE : Exit.FAILED;
      // A load tool also exits with an error when a threshold is crossed, and its results stand.
      if (results != null && code != CANNOT_RUN) {
        own =
            ended
                ? RunResults.sendOnceEnded(patient, run, results, err())
                : RunResults.sayUnsent(run, err());
      }
      return code == 0 ? own : code;
    }
  }

  static Map<String, String> filters(JsonNode run) {
    Map<String, String> same = new HashMap<>();
    ENVIRONMENT.keySet().forEach(column -> same.put(column, run.path(column).asText()));
    return same;
  }

  static String shellWord(String text) {
    return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private int runWrapped(WrappedCommand wrapped, String url, JsonNode run) {
    Map<String, String> environment = new HashMap<>(Map.of("FLEETWATCH_URL", url));
    ENVIRONMENT.forEach((column, variable) -> environment.put(variable, run.path(column).asText()));
    try {
      return wrapped.run(environment);
    } catch (IOException e) {
      err().println("fleetwatch: " + Terminal.text(Failures.describe(e)));
      return CANNOT_RUN;
    }
  }

  private boolean endWrapped(RunsClient client, JsonNode run, boolean commandRan) {
    String now = Instant.now().toString();
    try {
      // The command may have ended the run itself, to leave out its cleaning up.
      if (!commandRan
          || client.runs(filters(run)).stream().noneMatch(latest -> latest.hasNonNull("end"))) {
        mark(client, run, "end", now);
      }
      return true;
    } catch (IOException | UserError e) {
      err().println(Terminal.text("fleetwatch: " + Failures.describe(e)));
      sayStillOpen(run, now);
      return false;
    }
  }

  private void sayStillOpen(JsonNode run, String end) {
    String id = text(run, "run_id");
    err()
        .println(
            Terminal.text(
                "Run %s is still open. End it with `runs end --run-id %s --at %s`."
                    .formatted(id, shellWord(id), end)));
  }

  private void mark(RunsClient client, JsonNode run, String moment, @Nullable String at)
      throws IOException {
    String id = text(run, "run_id");
    if (at == null && run.hasNonNull(moment)) {
      err()
          .println(
              Terminal.text(
                  "Run %s keeps its %s at %s. Use --at to move it."
                      .formatted(id, moment, text(run, moment))));
    } else {
      client.postRow("runs", identity(run).put(moment, at == null ? Instant.now().toString() : at));
      err().println(Terminal.text("Marked the %s of run %s.".formatted(moment, id)));
    }
  }

  static ObjectNode identity(JsonNode run) {
    ObjectNode row = JsonNodeFactory.instance.objectNode();
    ENVIRONMENT.keySet().stream()
        .filter(run::has)
        .forEach(column -> row.set(column, run.get(column)));
    return row;
  }

  private static ObjectNode row(Map<String, String> columns) {
    ObjectNode row = JsonNodeFactory.instance.objectNode();
    columns.forEach(row::put);
    return row;
  }

  static String fleet(JsonNode run) {
    String where = (run.path("account").asText() + " " + run.path("region").asText()).strip();
    return text(run, "resource") + (where.isEmpty() ? "" : " (" + where + ")");
  }

  private static String text(JsonNode run, String field) {
    return run.path(field).asText("-");
  }

  private static String time(JsonNode run, String field, String absent) {
    return run.path(field).asText(absent).replaceFirst("\\.\\d+Z", "Z");
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
