package io.fleetwatch.app.web.views;

import static io.fleetwatch.app.web.views.RecordSchemas.reference;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The API's description: {@code openapi.yaml}, completed from the lists' filters and the Avro
 * records, so that neither is written down twice.
 */
final class OpenApi {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Map<String, String> ERRORS =
      new TreeMap<>(
          Map.of(
              "400",
              "BadRequest",
              "401",
              "Unauthorized",
              "403",
              "Forbidden",
              "503",
              "Unavailable"));

  private final RecordSchemas records = new RecordSchemas();
  private final ObjectNode document = outline();
  private final ObjectNode schemas = document.withObject("/components/schemas");

  private OpenApi() {}

  static ObjectNode describe(List<Listing<?>> listings) {
    OpenApi api = new OpenApi();
    listings.forEach(api::describeList);
    api.addErrors();
    api.addReferencedRecords();
    api.schemas.forEach(schema -> requireMembers((ObjectNode) schema));
    return api.document;
  }

  private static ObjectNode outline() {
    try (InputStream in = OpenApi.class.getResourceAsStream("openapi.yaml")) {
      return new YAMLMapper().readValue(in, ObjectNode.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void describeList(Listing<?> list) {
    ObjectNode operation =
        (ObjectNode)
            document.required("paths").required(ViewRoutes.PREFIX + list.name()).get("get");
    ArrayNode parameters = operation.putArray("parameters");
    for (Filter<?> filter : list.filters()) {
      parameters
          .addObject()
          .put("name", filter.name())
          .put("in", "query")
          .put("description", "Keeps the items with any of these values.")
          .putObject("schema")
          .put("type", "array")
          .set("items", filter.schema());
    }
    list.commonParameters()
        .forEach(name -> parameters.addObject().put("$ref", "#/components/parameters/" + name));

    String item = operation.remove("x-items").asText();
    schemas.withObject(item).withObject("properties").set("id", reference("Id"));
    String page = item.replaceFirst("Item$", "Page");
    ObjectNode members = schemas.putObject(page).putObject("properties");
    members.putObject("items").put("type", "array").set("items", reference(item));
    members.set("next", reference("Next"));
    members.set("truncated", reference("Truncated"));
    members.set("stale", reference("Stale"));
    operation
        .putObject("responses")
        .putObject("200")
        .put("description", "One page.")
        .putObject("content")
        .putObject("application/json")
        .set("schema", reference(page));
  }

  /** Every route that is not open can end in these. */
  private void addErrors() {
    for (JsonNode path : document.required("paths")) {
      for (JsonNode operation : path) {
        if (!operation.has("security")) {
          ObjectNode responses = operation.withObject("responses");
          ERRORS.forEach(
              (status, name) ->
                  responses.putObject(status).put("$ref", "#/components/responses/" + name));
        }
      }
    }
  }

  private void addReferencedRecords() {
    schemas.forEach(schema -> addFields((ObjectNode) schema));
    for (var name = undefined(); name.isPresent(); name = undefined()) {
      schemas.set(name.get(), records.of(name.get()));
    }
  }

  private Optional<String> undefined() {
    return schemas.findValuesAsText("$ref").stream()
        .map(reference -> reference.replace(RecordSchemas.REFERENCE, ""))
        .filter(name -> !schemas.has(name))
        .findFirst();
  }

  private void addFields(ObjectNode schema) {
    for (JsonNode name : schema.path("x-records")) {
      ObjectNode record = records.of(name.asText());
      ObjectNode fields = record.withObject("properties");
      schema.path("x-without").forEach(field -> fields.remove(field.asText()));
      schema.withObject("properties").setAll(fields);
      schema.putIfAbsent("description", record.get("description"));
    }
    schema.remove(List.of("x-records", "x-without"));
  }

  /** An answer has every member, null or not. */
  private static void requireMembers(ObjectNode schema) {
    if (schema.has("properties")) {
      ArrayNode all = JSON.arrayNode();
      schema.get("properties").fieldNames().forEachRemaining(all::add);
      schema.put("type", "object").putIfAbsent("required", all);
    }
  }
}
