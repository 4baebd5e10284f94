package io.fleetwatch.producers.recordings;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads objects as rows: JSON Lines, an array, or pages of the AWS CLI's activities. */
final class JsonTable {
  static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .enable(JsonReadFeature.ALLOW_YAML_COMMENTS, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  private static final Set<String> PAGES = Set.of("scalingactivities", "activities");
  private static final Pattern WHOLE_LINE = Pattern.compile("(?m)^\\{.*}[ \\t]*+$");
  private static final int MAX_COLUMNS = 200;

  private final String file;
  private final Map<String, String> keys = new HashMap<>();
  private final Map<String, Integer> columns = new LinkedHashMap<>();
  private final List<Table.Line> rows = new ArrayList<>();
  private final List<Problem> faults = new ArrayList<>();

  private JsonTable(String file) {
    this.file = file;
  }

  static Table parse(String file, String text) {
    JsonTable table = new JsonTable(file);
    try {
      table.readAll(text, 0);
    } catch (BadInput e) {
      if (!WHOLE_LINE.matcher(text).find()) {
        throw e;
      }
      table = new JsonTable(file);
      table.readEachLine(text);
    }
    int first = table.rows.isEmpty() ? 1 : table.rows.get(0).number();
    return new Table(first, table.columns, table.rows, ',', true, table.faults);
  }

  /** In JSON Lines, a broken line costs only itself. */
  private void readEachLine(String text) {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      try {
        if (!line.equals("[") && !line.equals("]")) {
          readAll(line.endsWith(",") ? line.substring(0, line.length() - 1) : line, i);
        }
      } catch (BadInput e) {
        faults.add(Problem.error(new Place(file, i + 1), e.reason()));
      }
    }
  }

  private void readAll(String text, int linesBefore) {
    try (JsonParser parser = JSON.createParser(text)) {
      while (parser.nextToken() != null) {
        readValue(parser, linesBefore);
      }
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String cause =
          String.valueOf(e.getOriginalMessage()).replaceFirst("(?s)(: | \\(start).*", "");
      throw new BadInput(at == null ? 0 : at.getLineNr(), "not valid JSON: " + cause);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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
      faults.add(Problem.error(new Place(file, line), "a row must be a JSON object"));
    }
  }

  private void readObject(JsonParser parser, int line, int linesBefore) throws IOException {
    Map<String, String> members = new LinkedHashMap<>();
    boolean page = false;
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      String key = keys.computeIfAbsent(name, Cells::key);
      if (parser.nextToken() == JsonToken.START_ARRAY && PAGES.contains(key)) {
        page = true;
        readValue(parser, linesBefore);
      } else if (members.put(key, cell(parser)) != null && TableKind.isColumn(key)) {
        throw new BadInput(line, BadInput.quote(name) + " is given twice; remove one");
      }
    }
    if (!page) {
      rows.add(new Table.Line(line, cells(members)));
    }
  }

  private List<String> cells(Map<String, String> members) {
    List<String> cells = new ArrayList<>();
    members.forEach(
        (key, value) -> {
          if (columns.size() < MAX_COLUMNS || TableKind.isColumn(key)) {
            columns.putIfAbsent(key, columns.size());
            int index = columns.getOrDefault(key, 0);
            while (cells.size() <= index) {
              cells.add("");
            }
            cells.set(index, value);
          }
        });
    return cells;
  }

  private static String cell(JsonParser parser) throws IOException {
    if (parser.currentToken().isStructStart()) {
      return parser.<JsonNode>readValueAsTree().toString();
    }
    return parser.hasToken(JsonToken.VALUE_NULL) ? "" : Cells.clean(parser.getText());
  }
}
