package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/** Builds trees of settings, within one budget. A tree takes many times the size of its text. */
final class Trees {
  /** Room for a bias on every token of a large vocabulary. */
  private static final int MAX_VALUES = 1_000_000;

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private int values;

  /** Reads the value at the parser's current token. */
  JsonNode read(JsonParser parser) throws IOException, UnreadableException {
    if (++values > MAX_VALUES) {
      throw new UnreadableException("the settings are over the limit of " + MAX_VALUES + " values");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> array(parser);
      case VALUE_STRING -> NODES.textNode(parser.getText());
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.INT
              ? NODES.numberNode(parser.getIntValue())
              : NODES.numberNode(parser.getDoubleValue());
      case VALUE_NUMBER_FLOAT -> NODES.numberNode(parser.getDoubleValue());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  private ObjectNode object(JsonParser parser) throws IOException, UnreadableException {
    ObjectNode object = NODES.objectNode();
    for (String name; (name = Json.member(parser)) != null; ) {
      object.set(name, read(parser));
    }
    return object;
  }

  private ArrayNode array(JsonParser parser) throws IOException, UnreadableException {
    ArrayNode array = NODES.arrayNode();
    while (Json.element(parser)) {
      array.add(read(parser));
    }
    return array;
  }
}
