package io.fleetwatch.app.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns for a terminal or a page. Cells are escaped, so any text is safe in them. */
public final class TextTable {
  private final List<String> headings;
  private final List<List<String>> rows = new ArrayList<>();

  /** Each heading starts with {@code <} or {@code >}, the side that its column is aligned to. */
  public TextTable(String... headings) {
    this.headings = List.of(headings);
    rows.add(this.headings.stream().map(heading -> heading.substring(1)).toList());
  }

  public void row(String... cells) {
    rows.add(Arrays.stream(cells).map(Terminal::text).toList());
  }

  public void addTo(Markup page) {
    page.add("<div class=\"wide\"><table>\n");
    for (int r = 0; r < rows.size(); r++) {
      String cell = r == 0 ? "<th class=\"{}\">{}</th>" : "<td class=\"{}\">{}</td>";
      page.add("<tr>");
      for (int c = 0; c < headings.size(); c++) {
        page.add(cell, headings.get(c).startsWith(">") ? "figure" : "text", rows.get(r).get(c));
      }
      page.add("</tr>\n");
    }
    page.add("</table></div>\n");
  }

  public List<String> lines() {
    int[] widths = new int[headings.size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    return rows.stream().map(row -> line(row, widths)).toList();
  }

  private String line(List<String> row, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String padding = " ".repeat(widths[i] - row.get(i).length());
      line.append(headings.get(i).startsWith(">") ? padding + row.get(i) : row.get(i) + padding)
          .append("  ");
    }
    return line.toString().stripTrailing();
  }
}
