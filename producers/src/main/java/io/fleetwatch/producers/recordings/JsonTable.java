package io.fleetwatch.producers.recordings;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.recordings.Problem.Severity;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Reads objects as rows: JSON Lines, an array, or pages of the AWS CLI's activities. */
final class JsonTable {
  static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_JAVA_COMMENTS)
                  .enable(JsonReadFeature.ALLOW_YAML_COMMENTS)
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(RowReader.MAX_ROW_CHARS)
                          .build())
                  .build())
          .build();

  private static final Set<String> PAGES = Set.of("scalingactivities", "activities");
  private static final int MAX_REMEMBERED_NAMES = 200;

  private final Map<String, String> keys = new HashMap<>();
  private final Table table;

  private JsonTable(String file, Lease memory) {
    this.table = new Table(file, true, ',', 0, memory);
  }

  /** If the text is not one valid document, it is read again as lines. */
  static Table read(String file, Reader text, TableFormat.Source again, Lease memory)
      throws IOException {
    Lease attempt = memory.part();
    try {
      JsonTable whole = new JsonTable(file, attempt);
      whole.readAll(new RowReader(text, true), 0);
      return whole.table;
    } catch (BadInput e) {
      attempt.close();
      JsonTable lines = new JsonTable(file, memory);
      if (!lines.readEachLine(again.open())) {
        throw e;
      }
      return lines.table;
    }
  }

  /** Finds the columns in text that may break off anywhere. */
  static Table columns(TableFormat.Source source) throws IOException {
    JsonTable json = new JsonTable("", Lease.unlimited());
    try {
      json.readAll(new RowReader(source.open(), true), 0);
    } catch (BadInput e) {
      if (json.table.keys().isEmpty()) {
        json.readEachLine(source.open());
      }
    }
    return json.table;
  }

  /** In JSON Lines, a broken line costs only itself. Tells whether any line was a whole object. */
  private boolean readEachLine(Reader text) throws IOException {
    RowReader limited = new RowReader(text, true);
    BufferedReader lines = new BufferedReader(limited);
    boolean anyWhole = false;
    limited.startRow(1);
    int number = 1;
    for (String raw; (raw = lines.readLine()) != null; limited.startRow(++number)) {
      String line = raw.strip();
      anyWhole |= raw.startsWith("{") && line.endsWith("}");
      try {
        if (!line.isEmpty() && !line.equals("[") && !line.equals("]")) {
          String value = line.endsWith(",") ? line.substring(0, line.length() - 1) : line;
          readAll(new StringReader(value), number - 1);
        }
      } catch (BadInput e) {
        table.report(Severity.ERROR, number, e.reason());
      }
    }
    return anyWhole;
  }

  private void readAll(Reader text, int linesBefore) throws IOException {
    try (JsonParser parser = JSON.createParser(text)) {
      while (parser.nextToken() != null) {
        readValue(parser, linesBefore);
      }
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String cause =
          String.valueOf(e.getOriginalMessage()).replaceFirst("(?s)(: | \\(start).*", "");
      throw new BadInput(at == null ? 0 : at.getLineNr(), "not valid JSON: " + cause);
    }
  }

  private void readValue(JsonParser parser, int linesBefore) throws IOException {
    int line = linesBefore + parser.currentTokenLocation().getLineNr();
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        readValue(parser, linesBefore);
      }
    } else if (parser.isExpectedStartObjectToken()) {
      readObject(parser, line, linesBefore);
    } else {
      table.report(Severity.ERROR, line, "a row must be a JSON object");
    }
  }

  private void readObject(JsonParser parser, int line, int linesBefore) throws IOException {
    int rowsBefore = table.lines().size();
    int problemsBefore = table.problems().size();
    Map<String, String> cells = new HashMap<>();
    boolean page = false;
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      String key = key(name);
      if (parser.nextToken() == JsonToken.START_ARRAY && PAGES.contains(key)) {
        page = true;
        readValue(parser, linesBefore);
        continue;
      }
      table.addColumn(key, 0, TableKind.isColumn(key));
      if (!TableKind.isColumn(key)) {
        parser.skipChildren();
      } else if (cells.put(key, cell(parser, line)) != null) {
        throw new BadInput(line, BadInput.quote(name) + " is given twice; remove one");
      }
    }
    // A row of another table may have a member called activities, and is no page for that.
    if (!page || TableKind.anyIsCompleteWith(cells.keySet())) {
      table.keep(rowsBefore, problemsBefore);
      table.addRow(line, cells, Integer.MAX_VALUE, Table.Otherwise.FAULT);
    }
  }

  private String key(String name) {
    if (keys.size() == MAX_REMEMBERED_NAMES) {
      keys.clear();
    }
    return keys.computeIfAbsent(name, Cells::key);
  }

  private static String cell(JsonParser parser, int line) throws IOException {
    if (!parser.currentToken().isStructStart()) {
      return parser.hasToken(JsonToken.VALUE_NULL) ? "" : Cells.clean(parser.getText());
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator copy = JSON.createGenerator(text)) {
      copy.copyCurrentEvent(parser);
      while (!copy.getOutputContext().inRoot()) {
        parser.nextToken();
        copy.copyCurrentEvent(parser);
        if (text.getBuffer().length() > RowReader.MAX_ROW_CHARS) {
          throw RowReader.tooLong(line);
        }
      }
    }
    return text.toString();
  }
}
