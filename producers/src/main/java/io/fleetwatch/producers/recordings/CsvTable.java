package io.fleetwatch.producers.recordings;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Finds the header and the separator of a delimited file, and splits its rows. */
final class CsvTable {
  private static final String SEPARATORS = ",;\t|";
  private static final int HEADER_SEARCH_LINES = 100;
  private static final int MAX_HEADER_CHARS = 10_000;
  private static final Pattern DIGIT = Pattern.compile("\\d");
  private static final Pattern SUMMARY = Pattern.compile("(?i)(grand |sub)?totals?:?|sum|average");

  private record Header(int index, char separator, List<String> keys, long known) {}

  private final String file;
  private final Header header;
  private final List<Table.Line> rows = new ArrayList<>();
  private final List<Problem> faults = new ArrayList<>();

  private CsvTable(String file, Header header) {
    this.file = file;
    this.header = header;
  }

  static Table parse(String file, String text) {
    List<String> lines = text.lines().toList();
    Header header = findHeader(lines);
    CsvTable table = new CsvTable(file, header);
    Map<String, Integer> columns = table.columns();
    if (!columns.isEmpty()) {
      table.split(lines);
    }
    return new Table(
        header.index() + 1, columns, table.rows, header.separator(), false, table.faults);
  }

  /** The header is the first line that names the most known columns, so a title may precede it. */
  private static Header findHeader(List<String> lines) {
    Header best = new Header(0, ',', List.of(), 1);
    for (int i = 0; i < Math.min(lines.size(), HEADER_SEARCH_LINES); i++) {
      String line = lines.get(i);
      if (line.length() > MAX_HEADER_CHARS) {
        continue;
      }
      for (int s = 0; s < SEPARATORS.length(); s++) {
        List<String> keys = keysOf(line, SEPARATORS.charAt(s));
        long known = keys.stream().distinct().filter(TableKind::isColumn).count();
        if (known > best.known()) {
          best = new Header(i, SEPARATORS.charAt(s), keys, known);
        }
      }
    }
    return best;
  }

  private static List<String> keysOf(String line, char separator) {
    try (CSVParser parser = CSVParser.parse(line, format(separator))) {
      List<String> keys = new ArrayList<>();
      parser.forEach(record -> record.forEach(name -> keys.add(Cells.key(name))));
      while (!keys.isEmpty() && keys.get(keys.size() - 1).isEmpty()) {
        keys.remove(keys.size() - 1);
      }
      return keys;
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  private static CSVFormat format(char separator) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }

  private Map<String, Integer> columns() {
    Map<String, Integer> columns = new LinkedHashMap<>();
    for (int i = 0; i < header.keys().size(); i++) {
      String key = header.keys().get(i);
      Integer earlier = columns.putIfAbsent(key, i);
      if (earlier != null && TableKind.isColumn(key)) {
        throw new BadInput(
            header.index() + 1,
            "columns %d and %d have the same name; remove or rename one"
                .formatted(earlier + 1, i + 1));
      }
    }
    return columns;
  }

  private void split(List<String> lines) {
    int skipped = header.index() + 1;
    StringBuilder body = new StringBuilder();
    for (int i = skipped; i < lines.size(); i++) {
      body.append(lines.get(i)).append('\n');
    }
    int next = skipped + 1;
    try (CSVParser parser = CSVParser.parse(body.toString(), format(header.separator()))) {
      for (CSVRecord record : parser) {
        add(next, record.stream().map(Cells::clean).toList(), lines.get(next - 1).startsWith("#"));
        next = skipped + Math.toIntExact(parser.getCurrentLineNumber()) + 1;
      }
    } catch (IOException | UncheckedIOException e) {
      throw new BadInput(
          next, "a quoted value is not closed properly; write a quote inside a value as two");
    }
  }

  private void add(int number, List<String> cells, boolean comment) {
    int used = cells.size();
    while (used > 0 && cells.get(used - 1).isEmpty()) {
      used--;
    }
    int width = header.keys().size();
    Place place = new Place(file, number);
    if (comment) {
      if (cells.size() >= width && used > 1) {
        faults.add(Problem.warning(place, "the row starts with #, so it was left out"));
      }
    } else if (used > width) {
      faults.add(
          Problem.error(
              place,
              "%d values under %d column names; put quotes round a value that holds the separator"
                  .formatted(used, width)));
    } else if (used > 0 && !isDecoration(number, cells)) {
      rows.add(new Table.Line(number, cells));
    }
  }

  /** A row of units under the header, a repeated header, or a row of totals. */
  private boolean isDecoration(int number, List<String> cells) {
    if (cells.stream().noneMatch(cell -> DIGIT.matcher(cell).find())) {
      return number == header.index() + 2
          || cells.stream()
              .limit(header.keys().size())
              .map(Cells::key)
              .toList()
              .equals(header.keys());
    }
    String label = cells.stream().filter(cell -> !cell.isEmpty()).findFirst().orElse("");
    return SUMMARY.matcher(label).matches() && cells.contains("");
  }
}
