package io.fleetwatch.app.study;

import io.fleetwatch.app.text.Terminal;
import io.fleetwatch.app.text.TextTable;
import io.fleetwatch.schemas.lag.Ranking;
import java.util.ArrayList;
import java.util.List;

/** A study for the terminal: who won, by what figures, why the others failed, and what to doubt. */
public final class StudyTable {
  private static final int PROSE_WIDTH = 100;

  private final List<String> lines = new ArrayList<>();

  private StudyTable() {}

  public static List<String> lines(StudyResult result) {
    StudyTable table = new StudyTable();
    table.write(result);
    return List.copyOf(table.lines);
  }

  private void write(StudyResult result) {
    Ranking ranking = result.ranking();
    prose("", "Study " + ranking.getStudy() + ": " + StudyText.scope(result));
    lines.add("");
    prose("", StudyText.verdict(result));
    grid(StudyText.configs(result));
    if (StudyText.hasFamilies(ranking)) {
      grid(StudyText.families(result));
    }
    grid(StudyText.trials(result));
    lines.add("");
    StudyText.key(result).forEach(note -> prose("", note));
    section(
        "Not feasible",
        ranking.getConfigs().stream()
            .flatMap(c -> c.getReasons().stream().map(why -> c.getConfig() + ": " + why))
            .toList());
    section(StudyText.EXCUSED, StudyText.excused(result.trials()));
    section(
        "Warnings",
        ranking.getWarnings().stream().map(w -> w.getCode() + ": " + w.getMessage()).toList());
  }

  private void grid(StudyText.Grid grid) {
    TextTable table = new TextTable(grid.headings().toArray(String[]::new));
    grid.rows().forEach(row -> table.row(row.toArray(String[]::new)));
    lines.add("");
    lines.addAll(table.lines());
  }

  private void section(String title, List<String> items) {
    if (!items.isEmpty()) {
      lines.add("");
      lines.add(title);
      items.forEach(item -> prose("  - ", item));
    }
  }

  private void prose(String lead, String text) {
    String rest = lead + Terminal.text(text);
    for (int cut;
        rest.length() > PROSE_WIDTH
            && (cut = rest.lastIndexOf(' ', PROSE_WIDTH)) > lead.length(); ) {
      lines.add(rest.substring(0, cut));
      rest = " ".repeat(lead.length()) + rest.substring(cut + 1);
    }
    lines.add(rest);
  }
}
