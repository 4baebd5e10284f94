package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.report.FleetFindings;
import io.fleetwatch.app.report.FleetPast;
import io.fleetwatch.app.report.ReportJson;
import io.fleetwatch.app.report.ReportPage;
import io.fleetwatch.app.report.ReportText;
import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.recordings.Problem;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "report",
    description =
        "Shows how fleets scaled: lags, the pages that would have been sent, and idle cost. It needs no broker.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:There is a report, with or without pages.",
      "2:The input is wrong or incomplete.",
      "3:A fleet could not be judged.",
      "4:A source could not be read."
    })
final class ReportCommand implements Callable<Integer> {
  private static final Duration USUAL_SINCE = Duration.ofDays(14);
  private static final Duration LONGEST_SINCE = Duration.ofDays(45);
  private static final int MOST_PROBLEMS = 20;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      paramLabel = "PATH",
      description = "Files or folders of capacity, metrics, scaling activities and runs.")
  private List<Path> paths = List.of();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:FLEETWATCH_CONFIG}",
      description =
          "The YAML configuration: its alert settings, and without a PATH its fleets. Default: $FLEETWATCH_CONFIG.")
  private @Nullable Path configFile;

  @Option(
      names = "--since",
      paramLabel = "DURATION",
      description = "How far back to read the configured fleets. Default: 14d.")
  private @Nullable Duration since;

  @Option(
      names = "--price",
      paramLabel = "[RESOURCE=]PRICE",
      description = "Of one instance for an hour, in any currency. Repeat it for several fleets.")
  private List<String> price = new ArrayList<>();

  @Option(names = "--json", description = "Print one JSON object rather than text.")
  private boolean json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write a self-contained page with a timeline for each fleet.")
  private @Nullable Path html;

  @Override
  public Integer call() {
    Prices prices = new Prices(price);
    Config config = configFile == null ? ConfigFile.parse("") : ConfigFile.read(configFile);
    List<FleetFindings> fleets = new ArrayList<>();
    Consumer<FleetPast> judge =
        past ->
            fleets.add(FleetFindings.of(past, config.lag().settings(), prices.of(past.fleet())));
    List<Problem> problems;
    try {
      problems = paths.isEmpty() ? readSources(config, judge) : readFiles(judge);
    } catch (PollException e) {
      spec.commandLine()
          .getErr()
          .println("fleetwatch: " + Terminal.text(PollException.describe(e)));
      return Exit.FAILED;
    }
    if (has(problems, Severity.FATAL)) {
      return Exit.BAD_INPUT;
    }
    if (fleets.isEmpty()) {
      throw new UserError(
          paths.isEmpty()
              ? "Discovery found no fleet. Run `fleetwatch doctor` with this configuration."
              : "The files hold no fleet. Add a table with the columns time, resource, desired and current.");
    }
    prices.requireNamesAmong(fleets.stream().map(FleetFindings::fleet).toList());
    print(fleets, sentences(problems));
    if (has(problems, Severity.ERROR)) {
      return Exit.BAD_INPUT;
    }
    return fleets.stream().anyMatch(FleetFindings::isInconclusive) ? Exit.INCONCLUSIVE : Exit.FINE;
  }

  private List<Problem> readSources(Config config, Consumer<FleetPast> judge) {
    if (config.fleets().sources().isEmpty()) {
      throw new UserError(
          "Name a recording's files, or give --config a file that has `fleets` or `discovery`.");
    }
    Duration length = Objects.requireNonNullElse(since, USUAL_SINCE);
    if (length.toMinutes() < 1 || length.compareTo(LONGEST_SINCE) > 0) {
      throw new UserError("--since must be from 1m to " + LONGEST_SINCE.toDays() + "d.");
    }
    Instant to = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Instant from = to.minus(length);
    for (FleetSource source : config.fleets().sources()) {
      source.history(from, to, history -> judge.accept(FleetPast.of(history, from, to)));
    }
    return List.of();
  }

  private List<Problem> readFiles(Consumer<FleetPast> judge) {
    if (since != null) {
      throw new UserError("--since is for the fleets of --config. Files are read whole.");
    }
    Reading reading = Reading.of(paths);
    Problems.print(reading, spec.commandLine().getErr());
    if (!reading.has(Severity.FATAL)) {
      reading.recordings().forEach(recording -> judge.accept(FleetPast.of(recording)));
    }
    return reading.problems();
  }

  private void print(List<FleetFindings> fleets, List<String> problems) {
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(Terminal.json(ReportJson.of(fleets, problems)));
    } else {
      ReportText.lines(fleets).forEach(out::println);
    }
    if (html != null) {
      HtmlPage.write(html, ReportPage.html(fleets, problems), spec.commandLine().getErr());
    }
  }

  private static List<String> sentences(List<Problem> problems) {
    return problems.stream()
        .filter(problem -> problem.severity() != Severity.NOTE)
        .sorted(Comparator.comparing(Problem::severity).reversed())
        .limit(MOST_PROBLEMS)
        .map(Problem::toString)
        .toList();
  }

  private static boolean has(List<Problem> problems, Severity severity) {
    return problems.stream().anyMatch(problem -> problem.severity() == severity);
  }
}
