package io.fleetwatch.app.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.recordings.Place;
import io.fleetwatch.producers.recordings.Problem;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

/** Prints what is wrong with a recording's files, the gravest first. */
final class Problems {
  private static final int SHOWN_PER_FILE = 20;

  private Problems() {}

  private static String label(Severity severity) {
    return switch (severity) {
      case NOTE -> "note: ";
      case WARNING -> "warning: ";
      case ERROR, FATAL -> "error: ";
    };
  }

  static void print(Reading reading, PrintWriter err) {
    print(reading.problems(), err);
    for (Path file : reading.exchangeFiles()) {
      String cause = "left out: it holds LLM exchanges, which `fleetwatch check` reads";
      print(List.of(Problem.note(new Place(file.toString(), 0), cause)), err);
    }
  }

  static void print(List<Problem> problems, PrintWriter err) {
    problems.stream()
        .sorted(
            Comparator.comparing(Problem::severity)
                .reversed()
                .thenComparingInt(problem -> problem.place().line()))
        .collect(groupingBy(problem -> problem.place().file(), LinkedHashMap::new, toList()))
        .forEach(
            (file, own) -> {
              own.stream()
                  .limit(SHOWN_PER_FILE)
                  .forEach(p -> err.println(label(p.severity()) + Terminal.text(p.toString())));
              if (own.size() > SHOWN_PER_FILE) {
                err.println(
                    Terminal.text(
                        "and %d more in %s".formatted(own.size() - SHOWN_PER_FILE, file)));
              }
            });
  }
}
