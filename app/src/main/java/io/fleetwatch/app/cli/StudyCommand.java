package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.study.StudyReport;
import io.fleetwatch.app.study.StudyResult;
import io.fleetwatch.app.study.StudyTable;
import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.recordings.Doubts;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "study",
    description = "Computes a study's trials and ranking from files. It needs no broker.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:There is a winner.",
      "1:No configuration is feasible.",
      "2:The input is wrong or incomplete."
    })
final class StudyCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Files or folders of runs, capacity, requests, metrics and scaling activities.")
  private List<Path> paths = List.of();

  @Mixin private LimitOptions limits = new LimitOptions();

  @Option(names = "--study", paramLabel = "NAME", description = "Needed if the files hold several.")
  private @Nullable String study;

  @Option(
      names = "--json",
      description =
          "Print one JSON object: the fields of the Ranking record, and `trials` with those of Trial.")
  private boolean json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description =
          "Also write a self-contained report with a timeline for each of the first 500 trials.")
  private @Nullable Path html;

  @Override
  public Integer call() {
    Reading reading = Reading.of(paths);
    Problems.print(reading, spec.commandLine().getErr());
    if (reading.has(Severity.FATAL)) {
      return Exit.BAD_INPUT;
    }
    List<Recording> recordings =
        Doubts.of(reading.problems()).addTo(limits.applyTo(reading.recordings())).stream()
            .map(r -> r.as("files", r.runs()))
            .toList();
    StudyResult result = choose(StudyResult.of(recordings));
    if (recordings.stream()
        .allMatch(recording -> recording.runs().isEmpty() || recording.polls().isEmpty())) {
      throw new UserError(
          "No run has capacity data. Add a table with the columns time, resource, desired and current.");
    }
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(Terminal.json(result.json()));
    } else {
      StudyTable.lines(result).forEach(out::println);
    }
    if (html != null) {
      HtmlPage.write(html, StudyReport.html(result, recordings), spec.commandLine().getErr());
    }
    if (result.ranking().getWinner() == null) {
      return Exit.FINDING;
    }
    return reading.has(Severity.ERROR) ? Exit.BAD_INPUT : Exit.FINE;
  }

  private StudyResult choose(List<StudyResult> all) {
    if (all.isEmpty()) {
      throw new UserError(
          "The files hold no runs. Add a table with the columns run_id, resource, config, mix, start and end.");
    }
    List<String> names = all.stream().map(result -> result.ranking().getStudy()).toList();
    if (study == null ? names.size() > 1 : !names.contains(study)) {
      throw new UserError(
          "Choose one of the files' studies with --study: " + String.join(", ", names) + ".");
    }
    return all.get(study == null ? 0 : names.indexOf(study));
  }
}
