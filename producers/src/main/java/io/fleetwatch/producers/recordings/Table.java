package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.text.TextInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The rows of a CSV or JSON file, still as text.
 *
 * @param columns the position of each column, by {@link Cells#key}
 * @param separator between the cells of a CSV file; a comma for JSON
 * @param faults lines that didn't make a row
 */
record Table(
    int headerLine,
    Map<String, Integer> columns,
    List<Line> lines,
    char separator,
    boolean json,
    List<Problem> faults) {

  private static final Pattern JSON_START = Pattern.compile("\\{|\\[\\s*+[\\[{\\]]");

  /** One row, with the line that it starts on. */
  record Line(int number, List<String> cells) {}

  static Table parse(String file, byte[] bytes) {
    // Blanking a line, rather than removing it, keeps the numbers of the others.
    String text = text(bytes).replaceAll("(?m)^```\\w*+ *+$", "");
    String first = text.lines().map(String::strip).filter(Table::isContent).findFirst().orElse("");
    boolean json = first.equals("[") || JSON_START.matcher(first).lookingAt();
    return json || text.contains("\n{\"")
        ? JsonTable.parse(file, text)
        : CsvTable.parse(file, text);
  }

  private static String text(byte[] bytes) {
    try (BufferedReader reader = TextInput.reader(bytes)) {
      return reader
          .lines()
          .collect(Collectors.joining("\n"))
          .replace("\uFEFF", "")
          .replace("\0", "");
    } catch (IOException e) {
      throw new BadInput(String.valueOf(e.getMessage()));
    }
  }

  static boolean isContent(String line) {
    return !line.isEmpty() && !line.startsWith("#") && !line.startsWith("//");
  }

  boolean has(Column column) {
    return columns.containsKey(column.key());
  }

  /** Empty if the cell is, or if there is no such column. */
  String cell(Line line, Column column) {
    Integer index = columns.get(column.key());
    return index == null || index >= line.cells().size() ? "" : line.cells().get(index);
  }
}
