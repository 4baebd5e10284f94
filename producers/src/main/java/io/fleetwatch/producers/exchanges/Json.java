package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import io.fleetwatch.producers.memory.Lease;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * JSON as LLM servers write it, and the limits on it. The readers of single values take the
 * parser's current token, consume the whole value, and treat one of another type as absent.
 */
final class Json {
  /** The most that one exchange in a file, or one JSON value in a response, may take. */
  static final int MAX_BYTES = 128 << 20;

  static final int MAX_DEPTH = 256;
  static final String TOO_LARGE = "larger than the limit of " + (MAX_BYTES >> 20) + " MiB";
  static final String TOO_DEEP = "nested deeper than the limit of " + MAX_DEPTH + " levels";

  static final String ENDS_EARLY = "the JSON ends early";
  static final String NOT_AN_OBJECT = "not a JSON object";

  /** Longer than any token, name or setting. */
  static final int MAX_TEXT = 1024;

  /** The most that a character takes on its way through a string to UTF-8. */
  private static final int BYTES_TO_ENCODE = 5;

  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,40}(\\.\\d{1,40})?([eE][-+]?\\d{1,3})?");

  private Json() {}

  /** Moves to the next member's value and gives its name, or null at the end of the object. */
  static @Nullable String member(JsonParser parser) throws IOException {
    String name = parser.nextFieldName();
    if (name != null) {
      parser.nextToken();
    }
    return name;
  }

  /** Names in the order in which an object's members usually come. */
  static SerializableString[] usualOrder(String... names) {
    return Stream.of(names).map(SerializedString::new).toArray(SerializableString[]::new);
  }

  /**
   * As {@link #member(JsonParser)}, but it makes no string of a name that is in its usual place.
   */
  static @Nullable String member(JsonParser parser, SerializableString[] usualOrder)
      throws IOException {
    int place = parser.getParsingContext().getEntryCount();
    SerializableString likely = usualOrder[Math.min(place, usualOrder.length - 1)];
    boolean guessed = parser.nextFieldName(likely);
    if (!parser.hasToken(JsonToken.FIELD_NAME)) {
      return null;
    }
    String name = guessed ? likely.getValue() : parser.currentName();
    parser.nextToken();
    return name;
  }

  /** Moves to an array's next element, if there is one. */
  static boolean element(JsonParser parser) throws IOException {
    JsonToken token = parser.nextToken();
    return token != null && token != JsonToken.END_ARRAY;
  }

  static boolean isObject(JsonParser parser) throws IOException {
    return is(parser, JsonToken.START_OBJECT);
  }

  static boolean isArray(JsonParser parser) throws IOException {
    return is(parser, JsonToken.START_ARRAY);
  }

  /** A string, or the start of a very long one. */
  static @Nullable String text(JsonParser parser) throws IOException {
    if (!is(parser, JsonToken.VALUE_STRING)) {
      return null;
    }
    if (parser.getTextLength() <= MAX_TEXT) {
      return parser.getText();
    }
    StringBuilder start = new StringBuilder();
    parser.getText(
        new StringWriter() {
          @Override
          public void write(char[] chars, int offset, int length) {
            start.append(chars, offset, Math.min(length, MAX_TEXT + 1 - start.length()));
          }

          @Override
          public void write(String text) {
            start.append(text, 0, Math.min(text.length(), MAX_TEXT + 1));
          }
        });
    return shortened(start.toString(), MAX_TEXT);
  }

  /** The whole of the current string or name. A long one stays charged to {@code memory}. */
  static byte[] utf8(JsonParser parser, Lease memory) throws IOException {
    long before = memory.held();
    if (parser.getTextLength() > MAX_TEXT) {
      memory.take((long) BYTES_TO_ENCODE * parser.getTextLength());
    }
    byte[] bytes = parser.getText().getBytes(UTF_8);
    memory.resize(before + (bytes.length > MAX_TEXT ? bytes.length : 0));
    return bytes;
  }

  /** The object or array that starts at the current token, as UTF-8. */
  static byte[] copy(JsonParser parser, Lease memory) throws IOException {
    ByteArrayOutputStream bytes =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] more, int offset, int length) {
            // The buffer doubles, and is copied at the end.
            memory.take(3L * length);
            super.write(more, offset, length);
          }
        };
    try (JsonGenerator out = new JsonFactory().createGenerator(bytes)) {
      out.copyCurrentStructure(parser);
    }
    return bytes.toByteArray();
  }

  /** Moves to the end of the value that is nested this deep, from anywhere inside it. */
  static void skipRest(JsonParser parser, int depth) throws IOException {
    while (parser.getParsingContext().getNestingDepth() >= depth) {
      parser.nextToken();
    }
  }

  /** Whether the value is a string or an array with something in it. */
  static boolean isFilled(JsonParser parser) throws IOException {
    return parser.hasToken(JsonToken.VALUE_STRING)
        ? parser.getTextLength() > 0
        : length(parser) > 0;
  }

  static int length(JsonParser parser) throws IOException {
    int length = 0;
    if (isArray(parser)) {
      for (; element(parser); length++) {
        parser.skipChildren();
      }
    }
    return length;
  }

  /** A count, index or id, even as 12.0; -1 for anything else. */
  static int natural(JsonParser parser) throws IOException {
    double value = number(parser);
    return value >= 0 && value == (int) value ? (int) value : -1;
  }

  /** A number, even in quotes, as some encoders write infinity; NaN for anything else. */
  static double number(JsonParser parser) throws IOException {
    if (parser.currentToken().isNumeric()) {
      return parser.getDoubleValue();
    }
    String text = text(parser);
    return text == null ? Double.NaN : number(text);
  }

  static double number(String text) {
    if (text.equals("-Infinity") || text.equals("-inf")) {
      return Double.NEGATIVE_INFINITY;
    }
    return NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
  }

  /** At most {@code limit} characters of the text, never ending in half a surrogate pair. */
  static String shortened(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    return text.substring(0, Character.isHighSurrogate(text.charAt(limit - 1)) ? limit - 1 : limit);
  }

  private static boolean is(JsonParser parser, JsonToken token) throws IOException {
    if (parser.hasToken(token)) {
      return true;
    }
    parser.skipChildren();
    return false;
  }
}
