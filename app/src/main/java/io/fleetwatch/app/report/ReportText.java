package io.fleetwatch.app.report;

import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.app.text.TextTable;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.streams.lag.Incident;
import java.util.ArrayList;
import java.util.List;

/** A report for a terminal. */
public final class ReportText {
  private static final int MOST_ALERTS = 20;
  private static final int MOST_EPISODES = 10;

  private final List<String> lines = new ArrayList<>();

  private ReportText() {}

  public static List<String> lines(List<FleetFindings> fleets) {
    ReportText text = new ReportText();
    fleets.forEach(text::fleet);
    text.lines.add(FleetWording.METHOD);
    return text.lines.stream().map(Terminal::text).toList();
  }

  private void fleet(FleetFindings fleet) {
    FleetWording say = new FleetWording(fleet);
    lines.add(say.name() + ", " + say.span());
    lines.add(say.verdict());
    say.notes().forEach(note -> lines.add("  Note: " + note));
    lines.add("");
    for (FleetWording.Figure figure : say.figures()) {
      String detail = figure.detail().isEmpty() ? "" : " (" + figure.detail() + ")";
      lines.add("  %-17s  %s%s".formatted(figure.name(), figure.value(), detail));
    }
    lines.add("");
    if (!fleet.incidents().isEmpty()) {
      TextTable table = new TextTable("<started", ">lasted", "<level", "<kind", "<summary");
      for (Incident incident : say.incidents(MOST_ALERTS)) {
        table.row(
            Amounts.time(incident.startedAt()),
            FleetWording.length(incident),
            FleetWording.level(incident),
            Records.word(incident.worst().getKind()),
            incident.worst().getSummary());
      }
      table(
          FleetWording.heading("Alerts", "gravest", fleet.incidents().size(), MOST_ALERTS), table);
    }
    if (!fleet.episodes().isEmpty()) {
      table(
          FleetWording.heading("Episodes", "worst", fleet.episodes().size(), MOST_EPISODES),
          say.episodes(MOST_EPISODES));
    }
  }

  private void table(String heading, TextTable table) {
    lines.add(heading);
    table.lines().forEach(line -> lines.add("  " + line));
    lines.add("");
  }
}
