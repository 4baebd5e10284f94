package io.fleetwatch.producers.recordings;

import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Problem.Severity;
import io.fleetwatch.producers.recordings.Table.Otherwise;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Finds the header and the separator of a delimited file, and splits its rows. */
final class CsvTable {
  private static final String SEPARATORS = ",;\t|";
  private static final int MAX_HEADER_CHARS = 100_000;
  private static final Pattern DIGIT = Pattern.compile("\\d");
  private static final Pattern SUMMARY = Pattern.compile("(?i)(grand |sub)?totals?:?|sum|average");
  private static final Pattern PLAIN_COMMENT = Pattern.compile("#+(\\s|$)|```");

  private final int headerLine;
  private final char separator;
  private final List<String> keys;

  /** The position of each known column. */
  private final Map<String, Integer> known = new LinkedHashMap<>();

  private CsvTable(int headerLine, char separator, List<String> keys, Predicate<String> isColumn) {
    this.headerLine = headerLine;
    this.separator = separator;
    this.keys = keys;
    for (int i = 0; i < keys.size(); i++) {
      if (isColumn.test(keys.get(i))) {
        known.putIfAbsent(keys.get(i), i);
      }
    }
  }

  /** The header is the first line that names the most known columns, so a title may precede it. */
  static Optional<CsvTable> find(List<String> lines, Predicate<String> isColumn) {
    CsvTable best = null;
    for (int i = 0; i < lines.size(); i++) {
      for (int s = 0; s < SEPARATORS.length() && lines.get(i).length() <= MAX_HEADER_CHARS; s++) {
        char separator = SEPARATORS.charAt(s);
        List<String> keys = cells(lines.get(i), separator).stream().map(Cells::key).toList();
        CsvTable table = new CsvTable(i + 1, separator, keys.subList(0, used(keys)), isColumn);
        if (table.known.size() > (best == null ? 1 : best.known.size())) {
          best = table;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  boolean hasColumn(String name) {
    return known.containsKey(Cells.key(name));
  }

  /** The table without its rows. */
  Table columns(String file, Lease memory) {
    Table table = new Table(file, false, separator, headerLine, memory);
    for (int i = 0; i < keys.size(); i++) {
      int first = known.getOrDefault(keys.get(i), i);
      if (first != i) {
        throw new BadInput(
            headerLine,
            "columns %d and %d have the same name; remove or rename one"
                .formatted(first + 1, i + 1));
      }
      table.addColumn(keys.get(i), i, known.containsKey(keys.get(i)));
    }
    return table;
  }

  Table read(String file, Reader text, Lease memory) throws IOException {
    Table table = columns(file, memory);
    read(table, text, () -> {});
    return table;
  }

  /**
   * Adds the rows to a table of these columns. A caller that can't hold them all may empty it after
   * any.
   */
  void read(Table table, Reader text, Runnable afterRow) throws IOException {
    RowReader limited = new RowReader(text, false);
    BufferedReader lines = new BufferedReader(limited);
    // Sorting a file can put rows above its header.
    for (int number = 1; number < headerLine; number++) {
      add(table, number, cells(String.valueOf(lines.readLine()), separator));
    }
    lines.readLine();
    int next = headerLine + 1;
    limited.startRow(next);
    try (CSVParser parser = CSVParser.parse(lines, format(separator))) {
      for (CSVRecord record : parser) {
        add(table, next, record.toList());
        afterRow.run();
        next = headerLine + Math.toIntExact(parser.getCurrentLineNumber()) + 1;
        limited.startRow(next);
      }
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof CSVException)) {
        throw e.getCause();
      }
      throw new BadInput(
          next, "a quoted value is not closed properly; write a quote inside a value as two");
    }
  }

  /** A line that can't be split is one cell. */
  private static List<String> cells(String line, char separator) {
    try (CSVParser parser = CSVParser.parse(line, format(separator))) {
      List<String> cells = new ArrayList<>();
      parser.forEach(record -> record.forEach(cells::add));
      return cells;
    } catch (IOException | UncheckedIOException e) {
      return List.of(line);
    }
  }

  private static CSVFormat format(char separator) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }

  /** How many cells there are, but for empty ones at the end. */
  private static int used(List<String> cells) {
    int used = cells.size();
    while (used > 0 && Cells.clean(cells.get(used - 1)).isEmpty()) {
      used--;
    }
    return used;
  }

  private void add(Table table, int number, List<String> cells) {
    int used = used(cells);
    if (used == 0) {
      return;
    }
    Otherwise otherwise = otherwise(number, cells);
    if (!startsWithDigit(cells.get(0)) && PLAIN_COMMENT.matcher(cells.get(0)).lookingAt()) {
      boolean wasRow = cells.size() >= keys.size() && used > 1;
      table.report(
          wasRow ? Severity.WARNING : Severity.NOTE, number, Rows.leftOut(Otherwise.COMMENT));
    } else if (used <= keys.size()) {
      Map<String, String> byKey = new HashMap<>();
      known.forEach((key, i) -> byKey.put(key, i < used ? Cells.clean(cells.get(i)) : ""));
      table.addRow(number, byKey, cells.size(), otherwise);
    } else if (otherwise == Otherwise.TITLE || otherwise == Otherwise.COMMENT) {
      table.report(Severity.NOTE, number, Rows.leftOut(otherwise));
    } else {
      table.report(
          Severity.ERROR,
          number,
          "%d values under %d column names; put quotes round a value that holds the separator"
              .formatted(used, keys.size()));
    }
  }

  private Otherwise otherwise(int number, List<String> cells) {
    if (cells.get(0).startsWith("#")) {
      return Otherwise.COMMENT;
    }
    if (number < headerLine) {
      return Otherwise.TITLE;
    }
    if (number == headerLine + 1 && cells.stream().noneMatch(DIGIT.asPredicate())) {
      return Otherwise.LABELS;
    }
    if (repeatsHeader(cells)) {
      return Otherwise.LABELS;
    }
    if (startsWithDigit(cells.get(0))) {
      return Otherwise.FAULT;
    }
    String label = cells.stream().filter(cell -> !cell.isEmpty()).findFirst().orElse("");
    return SUMMARY.matcher(Cells.clean(label)).matches() ? Otherwise.TOTALS : Otherwise.FAULT;
  }

  private static boolean startsWithDigit(String cell) {
    return !cell.isEmpty() && cell.charAt(0) >= '0' && cell.charAt(0) <= '9';
  }

  private boolean repeatsHeader(List<String> cells) {
    for (Map.Entry<String, Integer> column : known.entrySet()) {
      int i = column.getValue();
      if (i >= cells.size()
          || startsWithDigit(cells.get(i))
          || !Cells.key(cells.get(i)).equals(column.getKey())) {
        return false;
      }
    }
    return true;
  }
}
