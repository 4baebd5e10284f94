package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetwatch.producers.memory.Lease;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The {@code status_code} and {@code body} in which a batch job wraps a response. */
final class ResponseEnvelope implements ChunkParser.OtherMembers {
  private final Lease memory;
  private @Nullable RecordedResponse body;
  private int errorStatus;

  ResponseEnvelope(Lease memory) {
    this.memory = memory;
  }

  @Override
  public void read(String name, JsonParser parser) throws IOException, UnreadableException {
    JsonToken token = parser.currentToken();
    if (name.equals("body") && (token.isStructStart() || token == JsonToken.VALUE_STRING)) {
      body = RecordedResponse.parse(parser, memory);
    } else if (name.equals("status_code") && token.isScalarValue()) {
      errorStatus = RecordedResponse.errorStatus(parser.getText());
    } else {
      parser.skipChildren();
    }
  }

  /** Null if the object was no envelope. */
  @Nullable RecordedResponse content() {
    return errorStatus > 0 ? RecordedResponse.error(errorStatus) : body;
  }
}
