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
import io.fleetwatch.producers.memory.Lease;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;

/** Opens one piece of JSON at a time, and charges for the buffer that a long string fills. */
final class JsonParsers {
  /** Reads an object whose opening brace is the current token. */
  interface Body<T> {
    T read(JsonParser parser) throws IOException, UnreadableException;
  }

  /** Jackson keeps a buffer of this many characters for each thread anyway. */
  private static final int SHORT_STRING = 1 << 16;

  private static final int SHORT_VALUE = 1 << 15;

  private final Lease strings;
  private final JsonFactory factory;

  JsonParsers(Lease memory) {
    strings = memory.part();
    factory =
        new JsonFactoryBuilder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            // A table of names would keep every long key that a client ever sent. Without one,
            // Jackson also reads the bytes of a split token as U+FFFD.
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(new ChargingConstraints())
            .build();
  }

  <T> T object(byte[] utf8, int offset, int length, Body<T> body) throws UnreadableException {
    try {
      // Jackson would set up a decoder and its buffer, which costs more than a chunk's parse.
      return object(
          length <= SHORT_VALUE
              ? factory.createParser(new String(utf8, offset, length, UTF_8))
              : factory.createParser(utf8, offset, length),
          body);
    } catch (IOException e) {
      throw new UnreadableException(describe(e));
    }
  }

  <T> T object(InputStream utf8, Body<T> body) throws UnreadableException {
    try {
      return object(factory.createParser(utf8), body);
    } catch (IOException e) {
      throw new UnreadableException(describe(e));
    }
  }

  /** Leaves a syntax error as Jackson threw it, since that says where it is. */
  <T> T object(Reader text, Body<T> body) throws IOException, UnreadableException {
    return object(factory.createParser(text), body);
  }

  private <T> T object(JsonParser parser, Body<T> body) throws IOException, UnreadableException {
    try (parser) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new UnreadableException(Json.NOT_AN_OBJECT);
      }
      return body.read(parser);
    } finally {
      strings.resize(0);
    }
  }

  /** Jackson's own messages quote the input, which may be a prompt. */
  static String describe(IOException e) {
    if (e instanceof JsonEOFException) {
      return Json.ENDS_EARLY;
    }
    if (e instanceof StreamConstraintsException) {
      return String.valueOf(e.getMessage()).contains("nesting")
          ? Json.TOO_DEEP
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

  /**
   * Jackson checks a string's length each time its buffer grows, and never buffers one it skips.
   */
  @SuppressWarnings("serial")
  private final class ChargingConstraints extends StreamReadConstraints {
    ChargingConstraints() {
      super(
          Json.MAX_DEPTH,
          DEFAULT_MAX_DOC_LEN,
          DEFAULT_MAX_NUM_LEN,
          Json.MAX_BYTES,
          DEFAULT_MAX_NAME_LEN,
          DEFAULT_MAX_TOKEN_COUNT);
    }

    @Override
    public void validateStringLength(int length) {
      if (length > SHORT_STRING) {
        strings.resize(Math.max(strings.held(), (long) Character.BYTES * length));
      }
    }
  }
}
