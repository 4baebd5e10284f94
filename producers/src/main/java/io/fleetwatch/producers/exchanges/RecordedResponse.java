package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetwatch.producers.memory.Lease;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The response of a finished exchange, which can be read any number of times. */
interface RecordedResponse {
  RecordedResponse NONE = reader -> {};

  void feedTo(ExchangeReader reader);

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
      return chunk(parser, held);
    }
    if (!parser.isExpectedStartArrayToken()) {
      throw new UnreadableException("response must be an object, an array of chunks or a string");
    }
    List<RecordedResponse> chunks = new ArrayList<>();
    List<RecordedResponse> lines = new ArrayList<>();
    while (Json.element(parser)) {
      if (parser.isExpectedStartObjectToken()) {
        chunks.add(chunk(parser, held));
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
  private static RecordedResponse chunk(JsonParser parser, Tab held) throws IOException {
    int depth = parser.getParsingContext().getNestingDepth();
    held.add(HeapSize.OBJECT);
    try {
      Chunk chunk = ChunkParser.read(parser, held);
      return reader -> reader.feed(chunk);
    } catch (UnreadableException e) {
      Json.skipRest(parser, depth);
      return reader -> reader.noteFault(String.valueOf(e.getMessage()));
    }
  }
}
