package io.fleetwatch.fuzz;

import static io.fleetwatch.fuzz.Invariants.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.app.report.FleetFindings;
import io.fleetwatch.app.report.FleetPast;
import io.fleetwatch.app.report.ReportJson;
import io.fleetwatch.app.report.ReportPage;
import io.fleetwatch.app.report.ReportText;
import io.fleetwatch.app.study.StudyReport;
import io.fleetwatch.app.study.StudyResult;
import io.fleetwatch.app.study.StudyTable;
import io.fleetwatch.producers.recordings.Doubts;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Reading;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Any files, parted by form feeds, are refused or give a sound study and report in every form. */
public final class StudyFuzzer {
  private static final LagSettings SETTINGS = ConfigFile.parse("").lag().settings();

  private StudyFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String part : new String(bytes, ISO_8859_1).split("\f", 6)) {
      files.add(InputFiles.write((char) ('a' + files.size()) + ".csv", part.getBytes(ISO_8859_1)));
    }
    Reading reading = Reading.of(files);
    Invariants.check(reading);
    if (reading.has(Severity.FATAL)) {
      return;
    }
    List<Recording> recordings = Doubts.of(reading.problems()).addTo(reading.recordings());
    for (StudyResult result : StudyResult.of(recordings)) {
      result.trials().forEach(Invariants::check);
      require(!StudyTable.lines(result).isEmpty(), "a study has a table");
      checkPage(StudyReport.html(result, recordings));
    }
    for (Recording recording : recordings) {
      List<FleetFindings> fleet = List.of(FleetFindings.of(FleetPast.of(recording), SETTINGS, 1.0));
      Invariants.checkNumbers(ReportJson.of(fleet, List.of()));
      require(!ReportText.lines(fleet).isEmpty(), "a fleet has a report");
      checkPage(ReportPage.html(fleet, List.of()));
    }
  }

  private static void checkPage(String html) {
    require(!html.contains("<fuzz"), "a file's text is never markup");
  }
}
