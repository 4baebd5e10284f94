package io.fleetwatch.producers.exchanges;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.producers.memory.Lease;
import io.fleetwatch.producers.text.TimeParser;
import io.fleetwatch.schemas.tokens.LogprobKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses one object of an exchange file, of SageMaker Data Capture, or of a batch job. */
final class ExchangeParser {
  static final String NO_REQUEST = "there is no \"request\" member holding the request body";

  private static final TimeParser TIMES = new TimeParser();

  private final JsonParsers json;
  private final Lease memory;
  private long length;
  private @Nullable ExchangeRequest request;
  private @Nullable ExchangeRequest batchBody;
  private @Nullable RecordedResponse response;
  private @Nullable String customId;
  private @Nullable String id;
  private @Nullable String deployment;
  private @Nullable String replica;
  private @Nullable String runId;
  private @Nullable Instant time;
  private @Nullable Engine engine;
  private @Nullable Map<String, Object> defaults;
  private @Nullable Instant endedAt;
  private @Nullable LogprobKind logprobs;
  private int errorStatus;
  private boolean capturedOutput;
  private boolean hasError;
  private boolean hasUnknownMembers;

  /** {@code memory} is charged for what the exchange holds. */
  ExchangeParser(JsonParsers json, Lease memory) {
    this.json = json;
    this.memory = memory;
  }

  /**
   * Parses the object with which the text starts.
   *
   * @param reading what the exchange will charge when it is read
   * @throws UnreadableException if the object is sound JSON, and no exchange
   */
  ParsedLine parse(Supplier<Reader> text, Lease reading) throws IOException, UnreadableException {
    json.object(text.get(), this::whole);
    ExchangeRequest asked = request == null && customId != null ? batchBody : request;
    boolean answered = response != null || hasError;
    if (request == null && asked != null && customId != null && !answered) {
      return new ParsedLine.BatchInput(customId, asked);
    }
    if (asked != null) {
      return new ParsedLine.Whole(answering(text, reading).apply(asked));
    }
    if (customId != null && answered) {
      return new ParsedLine.BatchOutput(customId, answering(text, reading));
    }
    throw new UnreadableException(
        capturedOutput
            ? "there is no endpointInput, so the settings are unknown; capture Input as well as Output"
            : NO_REQUEST);
  }

  private Function<ExchangeRequest, Exchange> answering(Supplier<Reader> text, Lease reading)
      throws IOException, UnreadableException {
    if (time != null && endedAt != null && endedAt.isBefore(time)) {
      throw new UnreadableException("ended_at is before time, which is when the request began");
    }
    Exchange.Labels labels =
        new Exchange.Labels(
            id != null
                ? id
                : json.object(text.get(), parser -> ContentHash.of(parser, memory.part())),
            request == null ? customId : null,
            Objects.requireNonNullElse(deployment, DeploymentProfile.DEFAULT_NAME),
            time,
            endedAt,
            replica,
            runId,
            engine,
            logprobs,
            defaults);
    RecordedResponse answer =
        errorStatus > 0
            ? RecordedResponse.error(errorStatus)
            : requireNonNullElse(
                response,
                hasUnknownMembers && !hasError
                    ? RecordedResponse.MISPLACED
                    : RecordedResponse.NONE);
    return asked -> new Exchange(labels, asked, answer, reading);
  }

  /** How many characters the object took, whether or not it was an exchange. */
  long length() {
    return length;
  }

  private ExchangeParser whole(JsonParser parser) throws IOException, UnreadableException {
    UnreadableException fault = null;
    try {
      members(parser);
    } catch (UnreadableException e) {
      fault = e;
      Json.skipRest(parser, 1);
    }
    length = parser.currentLocation().getCharOffset();
    if (fault != null) {
      throw fault;
    }
    return this;
  }

  private void members(JsonParser parser) throws IOException, UnreadableException {
    for (String name; (name = Json.member(parser)) != null; ) {
      if (parser.hasToken(JsonToken.VALUE_NULL)) {
        response = name.equals("response") ? RecordedResponse.NONE : response;
        continue;
      }
      switch (name) {
        case "request" -> request = request(parser).asSentBySdk();
        case "response" -> response = RecordedResponse.parse(parser, memory);
        case "body" -> batchBody = Json.isObject(parser) ? request(parser).asSentBySdk() : null;
        case "error" -> {
          hasError = true;
          parser.skipChildren();
        }
        case "custom_id" ->
            customId = parser.currentToken().isNumeric() ? parser.getText() : Json.text(parser);
        case "id" -> id = label(parser, name);
        case "deployment" -> deployment = label(parser, name);
        case "replica" -> replica = label(parser, name);
        case "run_id" -> runId = label(parser, name);
        case "time" -> time = time(parser, name);
        case "status" -> errorStatus = RecordedResponse.errorStatus(label(parser, name));
        case "ended_at" -> endedAt = time(parser, name);
        case "logprobs_mode" -> logprobs = logprobs(label(parser, name));
        case "engine" -> engine = engine(label(parser, name));
        case "defaults" -> defaults = defaults(parser);
        case "captureData", "eventMetadata" -> captureMembers(parser);
        default -> {
          hasUnknownMembers = true;
          parser.skipChildren();
        }
      }
    }
  }

  private ExchangeRequest request(JsonParser parser) throws IOException, UnreadableException {
    if (parser.isExpectedStartObjectToken()) {
      return ExchangeRequest.readRecorded(parser, memory);
    }
    try (Lease body = memory.part()) {
      return request(
          parser.hasToken(JsonToken.VALUE_STRING) ? Json.utf8(parser, body) : new byte[0]);
    }
  }

  private ExchangeRequest request(byte[] body) throws UnreadableException {
    try {
      return ExchangeRequest.parse(new ByteArrayInputStream(body), memory);
    } catch (UnreadableException e) {
      throw new UnreadableException("the request body can't be read: " + e.getMessage());
    }
  }

  private void captureMembers(JsonParser parser) throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return;
    }
    for (String name; (name = Json.member(parser)) != null; ) {
      switch (name) {
        case "endpointInput" -> {
          try (Lease body = memory.part()) {
            request = request(captured(parser, name, body));
          }
        }
        case "endpointOutput" -> {
          byte[] body = captured(parser, name, memory.part());
          response = reader -> reader.feed(body);
          capturedOutput = true;
        }
        case "eventId" -> id = label(parser, name);
        case "inferenceTime" -> time = time(parser, name);
        default -> parser.skipChildren();
      }
    }
  }

  private static byte[] captured(JsonParser parser, String name, Lease memory)
      throws IOException, UnreadableException {
    byte[] data = {};
    boolean isText = true;
    boolean isBase64 = true;
    if (Json.isObject(parser)) {
      for (String member; (member = Json.member(parser)) != null; ) {
        if (member.equals("data") && !parser.hasToken(JsonToken.VALUE_NULL)) {
          isText = parser.currentToken().isScalarValue();
          data = isText ? Json.utf8(parser, memory) : Json.copy(parser, memory);
        } else if (member.equals("encoding") && !parser.hasToken(JsonToken.VALUE_NULL)) {
          isBase64 = "BASE64".equalsIgnoreCase(Json.text(parser));
        } else {
          parser.skipChildren();
        }
      }
    }
    if (!isText || !isBase64) {
      return data;
    }
    try {
      memory.take(2L * data.length);
      byte[] decoded =
          Base64.getDecoder()
              .decode(new String(data, ISO_8859_1).replace("\n", "").replace("\r", ""));
      memory.resize(decoded.length);
      return decoded;
    } catch (IllegalArgumentException e) {
      throw new UnreadableException(name + ".data is not BASE64, as its encoding says it is");
    }
  }

  /** A string or a number, as text; null if it is blank. */
  private static @Nullable String label(JsonParser parser, String name)
      throws IOException, UnreadableException {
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

  private static @Nullable Instant time(JsonParser parser, String name)
      throws IOException, UnreadableException {
    String text = label(parser, name);
    try {
      return text == null ? null : TIMES.read(text, assumption -> {});
    } catch (IllegalArgumentException e) {
      throw new UnreadableException(
          "%s \"%s\" %s".formatted(name, Json.shortened(text, 40), e.getMessage()));
    }
  }

  private static @Nullable LogprobKind logprobs(@Nullable String mode) throws UnreadableException {
    return switch (requireNonNullElse(mode, "")) {
      case "" -> null;
      case "raw_logprobs" -> LogprobKind.RAW;
      case "processed_logprobs" -> LogprobKind.PROCESSED;
      case "raw_logits", "processed_logits" -> LogprobKind.LOGITS;
      default ->
          throw new UnreadableException(
              "logprobs_mode must be raw_logprobs, processed_logprobs, raw_logits or processed_logits");
    };
  }

  private static @Nullable Engine engine(@Nullable String name) throws UnreadableException {
    try {
      return name == null ? null : Engine.named(name);
    } catch (IllegalArgumentException e) {
      throw new UnreadableException(String.valueOf(e.getMessage()));
    }
  }

  private Map<String, Object> defaults(JsonParser parser) throws IOException, UnreadableException {
    if (!parser.isExpectedStartObjectToken()) {
      throw new UnreadableException("defaults must be an object, such as {} for none");
    }
    Map<String, Object> values = new HashMap<>();
    JsonNode given = Objects.requireNonNull(new Trees(new Tab(memory)).settings(parser));
    given.properties().forEach(field -> values.put(field.getKey(), field.getValue()));
    return values;
  }
}
