package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.exchanges.FileSplitter.Slice;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Parses one object of an exchange file or of SageMaker Data Capture. */
final class ExchangeParser {
  private static final byte[] NO_BODY = new byte[0];

  private final JsonParser parser;
  private final byte[] bytes;
  private final int offset;
  private @Nullable ExchangeRequest request;
  private byte[] response = NO_BODY;
  private @Nullable String id;
  private @Nullable String deployment;
  private @Nullable String replica;
  private @Nullable String runId;
  private @Nullable Instant time;
  private @Nullable Engine engine;
  private @Nullable Map<String, Object> defaults;
  private boolean failed;
  private boolean capturedOutput;

  private ExchangeParser(JsonParser parser, byte[] bytes, int offset) {
    this.parser = parser;
    this.bytes = bytes;
    this.offset = offset;
  }

  static Exchange parse(Slice slice) throws UnreadableException {
    ExchangeParser read = object(slice, (p, b, o) -> new ExchangeParser(p, b, o).members());
    if (read.request == null) {
      throw new UnreadableException(
          read.capturedOutput
              ? "there is no endpointInput, so the settings are unknown; capture Input as well as Output"
              : "there is no \"request\" member holding the request body");
    }
    return new Exchange(
        new Exchange.Labels(
            read.id != null ? read.id : object(slice, (p, b, o) -> ContentHash.of(p)),
            Objects.requireNonNullElse(read.deployment, DeploymentProfile.DEFAULT_NAME),
            read.time,
            read.replica,
            read.runId,
            read.engine,
            read.defaults),
        read.request,
        read.failed ? NO_BODY : read.response);
  }

  private static <T> T object(Slice slice, Json.Body<T> body) throws UnreadableException {
    return Json.object(Json.FACTORY, slice.bytes(), slice.offset(), slice.length(), body);
  }

  private ExchangeParser members() throws IOException, UnreadableException {
    for (String name; (name = Json.member(parser)) != null; ) {
      if (parser.hasToken(JsonToken.VALUE_NULL)) {
        continue;
      }
      switch (name) {
        case "request" -> request = request().asSentBySdk();
        case "response" -> response = response();
        case "id" -> id = label(name);
        case "deployment" -> deployment = label(name);
        case "replica" -> replica = label(name);
        case "run_id" -> runId = label(name);
        case "time" -> time = time(name);
        case "status" -> failed = isError(label(name));
        case "engine" -> engine = engine(label(name));
        case "defaults" -> defaults = defaults();
        case "captureData", "eventMetadata" -> captureMembers();
        default -> parser.skipChildren();
      }
    }
    return this;
  }

  private ExchangeRequest request() throws IOException, UnreadableException {
    if (parser.isExpectedStartObjectToken()) {
      return ExchangeRequest.read(parser);
    }
    return request(Objects.requireNonNullElse(Json.text(parser), "").getBytes(UTF_8));
  }

  private static ExchangeRequest request(byte[] body) throws UnreadableException {
    try {
      return ExchangeRequest.parse(body);
    } catch (UnreadableException e) {
      throw new UnreadableException("the request body can't be read: " + e.getMessage());
    }
  }

  private byte[] response() throws IOException, UnreadableException {
    if (parser.hasToken(JsonToken.VALUE_STRING)) {
      return parser.getText().getBytes(UTF_8);
    }
    if (!parser.currentToken().isStructStart()) {
      throw new UnreadableException("response must be an object, an array of chunks or a string");
    }
    int start = here();
    if (parser.isExpectedStartObjectToken()) {
      parser.skipChildren();
    } else {
      StringBuilder pieces = new StringBuilder();
      boolean objects = false;
      while (Json.element(parser)) {
        objects |= parser.isExpectedStartObjectToken();
        String piece = Objects.requireNonNullElse(Json.text(parser), "");
        // Clients that iterate over a stream's lines drop the line ends.
        pieces.append(piece.startsWith("data:") || piece.startsWith("event:") ? "\n" : "");
        pieces.append(piece);
      }
      if (!objects) {
        return pieces.toString().getBytes(UTF_8);
      }
    }
    return Arrays.copyOfRange(bytes, start, here() + 1);
  }

  private int here() {
    return offset + (int) parser.currentTokenLocation().getByteOffset();
  }

  private void captureMembers() throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return;
    }
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "endpointInput" -> request = request(captured(name));
        case "endpointOutput" -> {
          response = captured(name);
          capturedOutput = true;
        }
        case "eventId" -> id = label(name);
        case "inferenceTime" -> time = time(name);
        default -> parser.skipChildren();
      }
    }
  }

  private byte[] captured(String name) throws IOException, UnreadableException {
    JsonNode captured = new Trees().read(parser);
    JsonNode data = captured.path("data");
    if (data.isContainerNode()) {
      return data.toString().getBytes(UTF_8);
    }
    if (!captured.path("encoding").asText("BASE64").equalsIgnoreCase("BASE64")) {
      return data.asText("").getBytes(UTF_8);
    }
    try {
      return Base64.getDecoder().decode(data.asText("").replace("\n", "").replace("\r", ""));
    } catch (IllegalArgumentException e) {
      throw new UnreadableException(name + ".data is not BASE64, as its encoding says it is");
    }
  }

  /** A string or a number, as text; null if it is blank. */
  private @Nullable String label(String name) throws IOException, UnreadableException {
    if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return null;
    }
    if (!parser.hasToken(JsonToken.VALUE_STRING) && !parser.currentToken().isNumeric()) {
      throw new UnreadableException(name + " must be a string or a number");
    }
    if (parser.getTextLength() > Exchange.MAX_NAME) {
      throw new UnreadableException(
          name + " is longer than the limit of " + Exchange.MAX_NAME + " characters");
    }
    return parser.getText().isBlank() ? null : parser.getText();
  }

  private @Nullable Instant time(String name) throws IOException, UnreadableException {
    String text = label(name);
    return text == null ? null : Timestamps.parse(name, text);
  }

  /** Other tools write words such as "ok" here, which don't make a response an error. */
  private static boolean isError(@Nullable String status) {
    return status != null && status.matches("[345]\\d\\d(\\D.*)?");
  }

  private static @Nullable Engine engine(@Nullable String name) throws UnreadableException {
    try {
      return name == null ? null : Engine.named(name);
    } catch (IllegalArgumentException e) {
      throw new UnreadableException(String.valueOf(e.getMessage()));
    }
  }

  private Map<String, Object> defaults() throws IOException, UnreadableException {
    if (!parser.isExpectedStartObjectToken()) {
      throw new UnreadableException("defaults must be an object, such as {} for none");
    }
    Map<String, Object> values = new HashMap<>();
    JsonNode given = new Trees().read(parser);
    given.properties().forEach(field -> values.put(field.getKey(), field.getValue()));
    return values;
  }
}
