package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetwatch.producers.memory.Lease;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The response of a finished exchange, which can be read any number of times. */
interface RecordedResponse {
  RecordedResponse NONE = reader -> {};

  /** For a line with no response, and another member that may be meant as one. */
  RecordedResponse MISPLACED =
      reader -> reader.noteFault("there is no \"response\" member, so no token is counted");

  void feedTo(ExchangeReader reader);

  static RecordedResponse error(int status) {
    return reader -> reader.status(status);
  }

  /** 0 if it is no error. Other tools write words such as "ok" for a status. */
  static int errorStatus(@Nullable String status) {
    return status != null && status.matches("[345]\\d\\d(\\D.*)?")
        ? Integer.parseInt(status, 0, 3, 10)
        : 0;
  }

  /**
   * Parses the {@code response} of an exchange file: an object, a raw body, or an array of either.
   */
  static RecordedResponse parse(JsonParser parser, Lease memory)
      throws IOException, UnreadableException {
    Tab held = new Tab(memory);
    if (parser.hasToken(JsonToken.VALUE_STRING)) {
      return text(parser, memory, held);
    }
    if (parser.isExpectedStartObjectToken()) {
      return chunk(parser, held, new ResponseEnvelope(memory));
    }
    if (!parser.isExpectedStartArrayToken()) {
      throw new UnreadableException("response must be an object, an array of chunks or a string");
    }
    List<RecordedResponse> chunks = new ArrayList<>();
    List<RecordedResponse> lines = new ArrayList<>();
    while (Json.element(parser)) {
      if (parser.isExpectedStartObjectToken()) {
        chunks.add(chunk(parser, held, new ResponseEnvelope(memory)));
      } else if (parser.hasToken(JsonToken.VALUE_STRING)) {
        // Clients that iterate over a stream's lines drop the line ends.
        String start = String.valueOf(Json.text(parser));
        if (start.startsWith("data:") || start.startsWith("event:")) {
          lines.add(reader -> reader.feed(new byte[] {'\n'}));
        }
        lines.add(text(parser, memory, held));
      } else {
        parser.skipChildren();
      }
    }
    List<RecordedResponse> pieces = chunks.isEmpty() ? lines : chunks;
    return reader -> pieces.forEach(piece -> piece.feedTo(reader));
  }

  private static RecordedResponse text(JsonParser parser, Lease memory, Tab held)
      throws IOException {
    byte[] bytes;
    try (Lease scratch = memory.part()) {
      bytes = Json.utf8(parser, scratch);
    }
    held.add(HeapSize.OBJECT + (long) bytes.length);
    return reader -> reader.feed(bytes);
  }

  /** A chunk that is over a limit costs only its own tokens. */
  private static RecordedResponse chunk(JsonParser parser, Tab held, ResponseEnvelope envelope)
      throws IOException {
    int depth = parser.getParsingContext().getNestingDepth();
    held.add(HeapSize.OBJECT);
    try {
      Chunk chunk = ChunkParser.read(parser, held, envelope);
      RecordedResponse content = chunk.api == null ? envelope.content() : null;
      return content != null ? content : reader -> reader.feed(chunk);
    } catch (UnreadableException e) {
      Json.skipRest(parser, depth);
      return reader -> reader.noteFault(String.valueOf(e.getMessage()));
    }
  }
}
