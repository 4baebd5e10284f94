package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.Lease;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows of a CSV or JSON file, still as text. Only the cells of known columns are kept. */
final class Table {
  /**
   * What one row comes to hold apart from its text: its fact, and that fact's place in the indexes
   * and timelines made of it. It is taken as the row is met, so too large a table is refused early.
   */
  static final int ROW_BYTES = 400;

  private static final int MAX_UNKNOWN_COLUMNS = 200;

  /** What a line is if it turns out not to be data. */
  enum Otherwise {
    FAULT("a bad row"),
    TITLE("a title, since it comes before the header"),
    COMMENT("a comment"),
    LABELS("units or a repeated header"),
    TOTALS("a row of totals");

    final String description;

    Otherwise(String description) {
      this.description = description;
    }
  }

  /**
   * One row.
   *
   * @param number of the line that it starts on
   * @param cells each followed by a NUL, which is far smaller than a string for each
   * @param width how many cells it has in the file
   */
  record Line(int number, String cells, int width, Otherwise otherwise) {}

  private final String file;
  private final boolean json;
  private final char separator;
  private final Lease memory;

  /** By {@link Cells#key}, each column's position in the file. */
  private final Map<String, Integer> positions = new LinkedHashMap<>();

  /** Each known column's position in a {@link Line}. */
  private final Map<String, Integer> slots = new LinkedHashMap<>();

  private final List<Line> lines = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();
  private int headerLine;

  Table(String file, boolean json, char separator, int headerLine, Lease memory) {
    this.file = file;
    this.json = json;
    this.separator = separator;
    this.headerLine = headerLine;
    this.memory = memory;
  }

  /** Cells are kept only for a known column. */
  void addColumn(String key, int position, boolean known) {
    if (known) {
      slots.putIfAbsent(key, slots.size());
    } else if (positions.size() >= MAX_UNKNOWN_COLUMNS) {
      return;
    }
    positions.putIfAbsent(key, position);
  }

  /** The cells are by key, and clean. */
  void addRow(int number, Map<String, String> cells, int width, Otherwise otherwise) {
    StringBuilder packed = new StringBuilder();
    for (String key : slots.keySet()) {
      packed.append(cells.getOrDefault(key, "")).append('\0');
    }
    memory.take(ROW_BYTES + 2L * packed.length());
    lines.add(new Line(number, packed.toString(), width, otherwise));
    if (headerLine == 0) {
      headerLine = number;
    }
  }

  void report(Problem.Severity severity, int line, String cause) {
    memory.take(ROW_BYTES + 2L * cause.length());
    problems.add(new Problem(severity, new Place(file, line), cause));
  }

  /** Forgets all but the first so many rows and problems. */
  void keep(int rowCount, int problemCount) {
    lines.subList(rowCount, lines.size()).clear();
    problems.subList(problemCount, problems.size()).clear();
  }

  boolean json() {
    return json;
  }

  /** Between the cells of a CSV file; a comma for JSON. */
  char separator() {
    return separator;
  }

  int headerLine() {
    return Math.max(1, headerLine);
  }

  Set<String> keys() {
    return positions.keySet();
  }

  List<Line> lines() {
    return lines;
  }

  /** Of the lines that made no row. */
  List<Problem> problems() {
    return problems;
  }

  boolean has(Column column) {
    return slots.containsKey(column.key());
  }

  int position(Column column) {
    return positions.getOrDefault(column.key(), 0);
  }

  /** Empty if the cell is, or if there is no such column. */
  String cell(Line line, Column column) {
    Integer slot = slots.get(column.key());
    if (slot == null) {
      return "";
    }
    String cells = line.cells();
    int from = 0;
    for (int i = 0; i < slot && from < cells.length(); i++) {
      from = cells.indexOf('\0', from) + 1;
    }
    return from < cells.length() ? cells.substring(from, cells.indexOf('\0', from)) : "";
  }
}
