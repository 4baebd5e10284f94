package io.fleetwatch.producers.toolfiles;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetwatch.producers.text.TimeParser;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Walks JSON of any length, and skips whatever its caller does not read. */
final class JsonCursor {
  /** Reads the value that the cursor is at. */
  interface ValueReader {
    void read() throws IOException;
  }

  /** The same, for the member of an object. */
  interface MemberReader {
    void read(String name) throws IOException;
  }

  private final JsonParser parser;
  private final ToolOutput output;
  private final TimeParser times = new TimeParser();

  JsonCursor(ToolSource source, ToolOutput output) throws IOException {
    this.parser = source.json();
    this.output = output;
  }

  /** Each of the file's objects, whether they follow each other or stand in an array. */
  void eachDocument(ValueReader reader) throws IOException {
    try {
      while (parser.nextToken() != null) {
        if (parser.isExpectedStartArrayToken()) {
          elements(reader);
        } else {
          reader.read();
          parser.skipChildren();
        }
      }
    } catch (JsonProcessingException e) {
      throw wrong("not valid JSON; is the file cut short?");
    }
  }

  /** Does nothing unless the value is an object. */
  void members(MemberReader reader) throws IOException {
    if (parser.isExpectedStartObjectToken()) {
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        parser.nextToken();
        reader.read(name);
        parser.skipChildren();
      }
    }
  }

  void member(String wanted, ValueReader reader) throws IOException {
    members(
        name -> {
          if (name.equals(wanted)) {
            reader.read();
          }
        });
  }

  /** Does nothing unless the value is an array. */
  void elements(ValueReader reader) throws IOException {
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        reader.read();
        parser.skipChildren();
      }
    }
  }

  /** The array's elements, each read as a plain value. */
  List<String> texts() throws IOException {
    List<String> texts = new ArrayList<>();
    elements(
        () -> {
          String text = text();
          output.hold(1 + text.length() / 32);
          texts.add(text);
        });
    return texts;
  }

  /** Those of these members that are plain values, at any depth of objects. The first stands. */
  Map<String, String> find(Set<String> names) throws IOException {
    Map<String, String> found = new HashMap<>();
    find(names, found);
    return found;
  }

  private void find(Set<String> names, Map<String, String> found) throws IOException {
    members(
        name -> {
          if (parser.isExpectedStartObjectToken()) {
            find(names, found);
          } else if (names.contains(name) && !text().isEmpty()) {
            found.putIfAbsent(name, text());
          }
        });
  }

  /** Empty for null, an object or an array. */
  String text() throws IOException {
    return parser.currentToken().isScalarValue() && !parser.hasToken(JsonToken.VALUE_NULL)
        ? parser.getText()
        : "";
  }

  double number(String name, @Nullable String text) {
    try {
      double number = new BigDecimal(present(name, text).strip()).doubleValue();
      if (Math.abs(number) <= 1e18) {
        return number;
      }
    } catch (NumberFormatException expected) {
      // Refused below, like a number that is too large.
    }
    throw wrong(name + " holds something that is not a number, or is too large");
  }

  Instant time(String name, @Nullable String text) {
    try {
      return times.read(present(name, text), output::assume);
    } catch (IllegalArgumentException e) {
      throw wrong(name + " " + e.getMessage());
    }
  }

  UnusableFileException wrong(String cause) {
    return new UnusableFileException(parser.currentLocation().getLineNr(), cause);
  }

  private String present(String name, @Nullable String text) {
    if (text == null || text.isEmpty()) {
      throw wrong(name + " has no value");
    }
    return text;
  }
}
