package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.Arrays;
import java.util.regex.Pattern;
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

  static final JsonFactory FACTORY = factory().build();

  /** For maps keyed by token, whose endless new names would churn a shared symbol table. */
  static final JsonFactory FREE_KEYS =
      factory().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,40}(\\.\\d{1,40})?([eE][-+]?\\d{1,3})?");

  /** Reads an object whose opening brace is the current token, from the bytes being parsed. */
  interface Body<T> {
    T read(JsonParser parser, byte[] bytes, int offset) throws IOException, UnreadableException;
  }

  private Json() {}

  private static JsonFactoryBuilder factory() {
    return new JsonFactoryBuilder()
        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
        .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
        .disable(JsonFactory.Feature.CHARSET_DETECTION)
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(MAX_DEPTH)
                .maxStringLength(MAX_BYTES)
                .build());
  }

  /** Reads one object. Bytes that are not UTF-8, as a split token leaves, become U+FFFD. */
  static <T> T object(JsonFactory factory, byte[] bytes, int offset, int length, Body<T> body)
      throws UnreadableException {
    try (JsonParser parser = factory.createParser(bytes, offset, length)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new UnreadableException("not a JSON object");
      }
      return body.read(parser, bytes, offset);
    } catch (IOException e) {
      byte[] mended = new String(bytes, offset, length, UTF_8).getBytes(UTF_8);
      if (!Arrays.equals(mended, 0, mended.length, bytes, offset, offset + length)) {
        return object(factory, mended, 0, mended.length, body);
      }
      throw new UnreadableException(describe(e));
    }
  }

  /** Jackson's own messages quote the input, which may be a prompt. */
  private static String describe(IOException e) {
    if (e instanceof JsonEOFException) {
      return "the JSON ends early";
    }
    if (e instanceof StreamConstraintsException) {
      return String.valueOf(e.getMessage()).contains("nesting")
          ? TOO_DEEP
          : "a number or a name is too long";
    }
    if (e instanceof JsonProcessingException json && json.getLocation() != null) {
      int line = json.getLocation().getLineNr();
      return "not valid JSON near column "
          + json.getLocation().getColumnNr()
          + (line > 1 ? " of its line " + line : "");
    }
    return "not valid JSON";
  }

  /** Moves to the next member's value and gives its name, or null at the end of the object. */
  static @Nullable String member(JsonParser parser) throws IOException {
    String name = parser.nextFieldName();
    if (name != null) {
      parser.nextToken();
    }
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

  static @Nullable String text(JsonParser parser) throws IOException {
    return is(parser, JsonToken.VALUE_STRING) ? parser.getText() : null;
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
