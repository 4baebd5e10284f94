package io.fleetwatch.app.web.views;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.Topics;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;

/** JSON Schemas for the catalogue's Avro records, as {@code RecordJson} writes them. */
final class RecordSchemas {
  static final String REFERENCE = "#/components/schemas/";

  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final Map<String, Schema> records = new HashMap<>();

  RecordSchemas() {
    Topics.ALL.forEach(topic -> collect(topic.schema()));
  }

  static ObjectNode reference(String name) {
    return JSON.objectNode().put("$ref", REFERENCE + name);
  }

  /** Its description and properties. A record within it is a reference by its Avro name. */
  ObjectNode of(String name) {
    Schema record = Objects.requireNonNull(records.get(name), () -> "No record is named " + name);
    ObjectNode json = JSON.objectNode().put("description", record.getDoc());
    ObjectNode properties = json.putObject("properties");
    for (Schema.Field field : record.getFields()) {
      properties.set(field.name(), type(field.schema()).put("description", field.doc()));
    }
    return json;
  }

  private void collect(Schema schema) {
    switch (schema.getType()) {
      case RECORD -> {
        if (records.put(schema.getName(), schema) == null) {
          schema.getFields().forEach(field -> collect(field.schema()));
        }
      }
      case UNION -> schema.getTypes().forEach(this::collect);
      case ARRAY -> collect(schema.getElementType());
      case MAP -> collect(schema.getValueType());
      default -> {}
    }
  }

  private static ObjectNode type(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> reference(schema.getName());
      case UNION -> union(schema);
      case ARRAY -> plain("array").set("items", type(schema.getElementType()));
      case MAP -> plain("object").set("additionalProperties", type(schema.getValueType()));
      case ENUM -> words(schema);
      case STRING -> plain("string");
      case BYTES, FIXED -> plain("string").put("contentEncoding", "base64");
      case INT, LONG ->
          schema.getLogicalType() == null
              ? plain("integer")
              : plain("string").put("format", "date-time");
      case DOUBLE -> plain("number");
      // Floats are logprobs, which can be infinite.
      case FLOAT -> JSON.objectNode().set("type", JSON.arrayNode().add("number").add("null"));
      case BOOLEAN -> plain("boolean");
      case NULL -> plain("null");
    };
  }

  private static ObjectNode union(Schema schema) {
    ObjectNode json = JSON.objectNode();
    ArrayNode branches = json.putArray("anyOf");
    schema.getTypes().forEach(branch -> branches.add(type(branch)));
    return json;
  }

  private static ObjectNode words(Schema schema) {
    ObjectNode json = plain("string");
    ArrayNode words = json.putArray("enum");
    for (String symbol : schema.getEnumSymbols()) {
      words.add(Records.word(new GenericData.EnumSymbol(schema, symbol)));
    }
    return json;
  }

  private static ObjectNode plain(String type) {
    return JSON.objectNode().put("type", type);
  }
}
