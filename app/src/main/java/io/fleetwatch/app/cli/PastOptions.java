package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.report.FleetPast;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.recordings.Problem;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.schemas.fleets.FleetId;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Where fleets' pasts are read from: a recording's files, or the configured sources. */
final class PastOptions {
  private static final Duration USUAL_SINCE = Duration.ofDays(14);
  private static final Duration LONGEST_SINCE = Duration.ofDays(45);
  private static final int MOST_PROBLEMS = 20;

  @Parameters(
      paramLabel = "PATH",
      description = "Files or folders of capacity, metrics, scaling activities and runs.")
  private List<Path> paths = List.of();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:FLEETWATCH_CONFIG}",
      description =
          "The YAML configuration, for its alert settings and, without a PATH, its fleets. Default: $FLEETWATCH_CONFIG.")
  private @Nullable Path configFile;

  @Option(
      names = "--since",
      paramLabel = "DURATION",
      description = "How far back to read the configured fleets, up to 45d. Default: 14d.")
  private @Nullable Duration since;

  @Option(
      names = "--price",
      paramLabel = "[RESOURCE=]PRICE",
      description =
          "Of one instance for an hour, in any currency. Repeat it for several fleets."
              + " Default: the runs' price, if they all have the same.")
  private List<String> price = new ArrayList<>();

  private List<Problem> problems = List.of();

  Config config() {
    return configFile == null ? ConfigFile.parse("") : ConfigFile.read(configFile);
  }

  Prices prices() {
    return new Prices(price);
  }

  /** Passes on each fleet. If that can't be done, it prints why and gives the exit code. */
  OptionalInt read(Config config, PrintWriter err, Consumer<FleetPast> each) {
    List<FleetId> found = new ArrayList<>();
    Consumer<FleetPast> noting = each.andThen(past -> found.add(past.fleet()));
    try {
      problems = paths.isEmpty() ? readSources(config, noting) : readFiles(err, noting);
    } catch (PollException e) {
      err.println("fleetwatch: " + Terminal.text(PollException.describe(e)));
      return OptionalInt.of(Exit.FAILED);
    }
    if (has(Severity.FATAL)) {
      return OptionalInt.of(Exit.BAD_INPUT);
    } else if (found.isEmpty()) {
      throw new UserError(
          paths.isEmpty()
              ? "Discovery found no fleet. Run `fleetwatch doctor` with this configuration."
              : "The files hold no fleet. Add a table with the columns time, resource, desired and current.");
    }
    prices().requireNamesAmong(found);
    return OptionalInt.empty();
  }

  private List<Problem> readSources(Config config, Consumer<FleetPast> each) {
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
      source.history(from, to, history -> each.accept(FleetPast.of(history, from, to)));
    }
    return List.of();
  }

  private List<Problem> readFiles(PrintWriter err, Consumer<FleetPast> each) {
    if (since != null) {
      throw new UserError("--since is for the fleets of --config. Files are read whole.");
    }
    Reading reading = Reading.of(paths);
    Problems.print(reading, err);
    if (!reading.has(Severity.FATAL)) {
      reading.recordings().forEach(recording -> each.accept(FleetPast.of(recording)));
    }
    return reading.problems();
  }

  /** What was wrong with the input that was read, the gravest first. */
  List<String> problems() {
    return problems.stream()
        .filter(problem -> problem.severity() != Severity.NOTE)
        .sorted(Comparator.comparing(Problem::severity).reversed())
        .limit(MOST_PROBLEMS)
        .map(Problem::toString)
        .toList();
  }

  boolean has(Severity severity) {
    return problems.stream().anyMatch(problem -> problem.severity() == severity);
  }
}
