package io.fleetwatch.app.cli;

import io.fleetwatch.app.config.Config;
import io.fleetwatch.app.report.FleetFindings;
import io.fleetwatch.app.report.ReportJson;
import io.fleetwatch.app.report.ReportPage;
import io.fleetwatch.app.report.ReportText;
import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.producers.recordings.Problem.Severity;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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
  @Spec private CommandSpec spec = CommandSpec.create();

  @Mixin private PastOptions pasts = new PastOptions();

  @Option(names = "--json", description = "Print one JSON object rather than text.")
  private boolean json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write a self-contained page with a timeline for each fleet.")
  private @Nullable Path html;

  @Override
  public Integer call() {
    Prices prices = pasts.prices();
    Config config = pasts.config();
    List<FleetFindings> fleets = new ArrayList<>();
    OptionalInt failure =
        pasts.read(
            config,
            spec.commandLine().getErr(),
            past ->
                fleets.add(
                    FleetFindings.of(past, config.lag().settings(), prices.of(past.fleet()))));
    if (failure.isPresent()) {
      return failure.getAsInt();
    }
    print(fleets, pasts.problems());
    if (pasts.has(Severity.ERROR)) {
      return Exit.BAD_INPUT;
    }
    return fleets.stream().anyMatch(FleetFindings::isInconclusive) ? Exit.INCONCLUSIVE : Exit.FINE;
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
}
