package io.fleetwatch.producers.exchanges;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds trees of settings, and charges for them. A tree takes many times the size of its text, so
 * it holds only as much of a value as the rules look at.
 */
final class Trees {
  /** Room for a bias on every token of a large vocabulary. */
  static final int MAX_VALUES = 1_000_000;

  static final String TOO_MANY = "the settings are over the limit of " + MAX_VALUES + " values";

  /** The rules look no deeper than {@code text.format.type}. */
  private static final int OUTLINE_DEPTH = 2;

  /** Longer than any chain of samplers. */
  private static final int OUTLINE_ELEMENTS = 32;

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final Tab memory;
  private int values;

  Trees(Tab memory) {
    this.memory = memory;
  }

  /** An object of settings, such as a server's echo of them; null for any other value. */
  @Nullable ObjectNode settings(JsonParser parser) throws IOException, UnreadableException {
    if (!Json.isObject(parser)) {
      return null;
    }
    ObjectNode settings = NODES.objectNode();
    for (String name; (name = Json.member(parser)) != null; ) {
      set(settings, name, setting(name, parser));
    }
    return settings;
  }

  /** The value at the parser's current token; just {@code true} if only its presence matters. */
  JsonNode setting(String name, JsonParser parser) throws IOException, UnreadableException {
    if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return NODES.nullNode();
    }
    if (name.equals("logit_bias")) {
      return NODES.pojoNode(LogitBiasParser.read(parser, memory));
    }
    if (name.equals(RequestFields.ALLOWED_IDS) && parser.isExpectedStartArrayToken()) {
      IdSet ids = IdSet.read(parser, memory);
      return ids == null || ids.isEmpty() ? NODES.booleanNode(ids == null) : NODES.pojoNode(ids);
    }
    if (RequestFields.NESTS.contains(name)) {
      // A batch's settings are compared whole, to see whether they agree.
      return parser.isExpectedStartObjectToken()
          ? Objects.requireNonNull(settings(parser))
          : tree(parser, Json.MAX_DEPTH, MAX_VALUES);
    }
    return RequestFields.isRead(name)
        ? tree(parser, OUTLINE_DEPTH, OUTLINE_ELEMENTS)
        : skipped(parser);
  }

  void set(ObjectNode object, String name, JsonNode value) throws UnreadableException {
    // Settings indexes the fields once more.
    count(2 * HeapSize.OBJECT + HeapSize.of(name));
    object.set(name, value);
  }

  private JsonNode tree(JsonParser parser, int depth, int elements)
      throws IOException, UnreadableException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> depth == 0 ? skipped(parser) : object(parser, depth - 1, elements);
      case START_ARRAY -> depth == 0 ? skipped(parser) : array(parser, depth - 1, elements);
      case VALUE_STRING -> {
        String text = Json.text(parser);
        memory.add(HeapSize.of(text));
        yield NODES.textNode(text);
      }
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.INT
              ? NODES.numberNode(parser.getIntValue())
              : NODES.numberNode(parser.getDoubleValue());
      case VALUE_NUMBER_FLOAT -> NODES.numberNode(parser.getDoubleValue());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      default -> NODES.nullNode();
    };
  }

  private ObjectNode object(JsonParser parser, int depth, int elements)
      throws IOException, UnreadableException {
    memory.add(2 * HeapSize.OBJECT);
    ObjectNode object = NODES.objectNode();
    for (String name; (name = Json.member(parser)) != null; ) {
      set(object, name, tree(parser, depth, elements));
    }
    return object;
  }

  private ArrayNode array(JsonParser parser, int depth, int elements)
      throws IOException, UnreadableException {
    memory.add(2 * HeapSize.OBJECT);
    ArrayNode array = NODES.arrayNode();
    while (Json.element(parser)) {
      if (array.size() < elements) {
        count(HeapSize.OBJECT / 2);
        array.add(tree(parser, depth, elements));
      } else {
        parser.skipChildren();
      }
    }
    return array;
  }

  private static JsonNode skipped(JsonParser parser) throws IOException {
    parser.skipChildren();
    return NODES.booleanNode(true);
  }

  private void count(long bytes) throws UnreadableException {
    if (++values > MAX_VALUES) {
      throw new UnreadableException(TOO_MANY);
    }
    memory.add(bytes);
  }
}
