package io.fleetwatch.app.cli;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.study.StudyExport;
import io.fleetwatch.app.text.Failures;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.recordings.RecordingWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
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
    name = "export",
    description = {
      "Writes a study's events from the topics to files that `study` and `import` read.",
      "It takes the runs that have ended, live or imported, with an hour of events on either side."
    })
final class ExportCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "DIR", description = "The folder for the files. It is made if need be.")
  private Path folder = Path.of("");

  @Option(names = "--study", paramLabel = "NAME", description = "Needed if there are several.")
  private @Nullable String study;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      description = "`live` or an import's; needed if the study is in several.")
  private @Nullable String namespace;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "Of the tables: csv (default) or jsonl.")
  private RecordingWriter.Format format = RecordingWriter.Format.CSV;

  @Option(names = "--overwrite", description = "Replace the files of an earlier export in DIR.")
  private boolean overwrite;

  @Mixin private InstallationOptions installation = new InstallationOptions();

  @Override
  public Integer call() {
    List<Path> earlier =
        RecordingWriter.possibleFiles(folder).stream().filter(Files::exists).toList();
    if (!earlier.isEmpty() && !overwrite) {
      throw new UserError(earlier.get(0) + " exists. Choose another folder, or add --overwrite.");
    }
    StudyExport export =
        StudyExport.read(installation.cluster(installation.config()), namespace, study);
    PrintWriter err = spec.commandLine().getErr();
    export
        .unfinished()
        .forEach(
            run ->
                err.println(
                    Terminal.text("Left out run " + run.getRunId() + ", which has not ended.")));
    if (export.recordings().isEmpty()) {
      throw new UserError(
          "No run of study " + export.study() + " has ended, so there is nothing to export.");
    }
    try {
      List<Path> written = RecordingWriter.write(export.recordings(), folder, format);
      // A table that this study lacks would be read as part of it.
      for (Path stale : earlier) {
        if (!written.contains(stale)) {
          Files.delete(stale);
        }
      }
      written.forEach(file -> spec.commandLine().getOut().println(Terminal.text(file.toString())));
    } catch (IOException e) {
      throw new UserError("Can't write into the folder " + folder + ": " + Failures.describe(e), e);
    }
    return Exit.FINE;
  }
}
