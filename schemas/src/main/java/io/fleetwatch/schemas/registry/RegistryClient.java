package io.fleetwatch.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.avro.SchemaNormalization.parsingFingerprint64;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** A client for Confluent Schema Registry's REST API. It asks for each schema once. */
public final class RegistryClient implements SchemaRegistry {
  private record Version(String subject, Schema schema) {}

  private final RegistrySettings settings;
  private final RegistryHttp http;
  private final Map<Version, Integer> ids = new ConcurrentHashMap<>();
  private final Map<Object, Schema> schemas = new ConcurrentHashMap<>();

  /** Takes Confluent's property names, of which only {@code schema.registry.url} is required. */
  public RegistryClient(Map<String, String> properties) {
    this.settings = new RegistrySettings(properties);
    this.http = new RegistryHttp(settings);
  }

  /**
   * A schema as it is registered. The Java-only string hints of generated classes are left out,
   * since they would make another language's lookup of the same schema miss.
   */
  public static String portableText(Schema schema) {
    return schema
        .toString()
        .replace("{\"type\":\"string\",\"avro.java.string\":\"String\"}", "\"string\"")
        .replace(",\"avro.java.string\":\"String\"", "");
  }

  public RegistrySettings settings() {
    return settings;
  }

  @Override
  public int idOf(String subject, Schema schema) {
    Integer known = ids.get(new Version(subject, schema));
    if (known != null) {
      return known;
    }
    if (settings.autoRegister()) {
      return register(subject, schema);
    }
    return find(subject, schema)
        .orElseThrow(
            () ->
                new RegistryException(
                    "This version's schema is not registered under %s, and auto.register.schemas is false. Run `fleetwatch setup` first."
                        .formatted(subject),
                    404,
                    null));
  }

  /** Registers a schema, whatever {@code auto.register.schemas} says. */
  public int register(String subject, Schema schema) {
    JsonNode answer =
        http.call(path(subject) + "/versions", body(schema))
            .orElseThrow(
                () ->
                    new RegistryException(
                        "The registry has no route to register " + subject, 404, null));
    return remember(subject, schema, answer);
  }

  /** The id of a schema that is already registered. */
  public Optional<Integer> find(String subject, Schema schema) {
    Optional<JsonNode> answer =
        settings.useLatest()
            // Bytes written with our schema under another layout's id would be unreadable.
            ? http.call(path(subject) + "/versions/latest", null)
                .filter(latest -> sameLayout(latest, schema))
            : http.call(path(subject), body(schema));
    return answer.map(found -> remember(subject, schema, found));
  }

  /** Whether the registry would accept the schema as a subject's next version. */
  public boolean accepts(String subject, Schema schema) {
    return http.call("/compatibility" + path(subject) + "/versions/latest", body(schema))
        .map(answer -> answer.path("is_compatible").asBoolean())
        .orElse(true);
  }

  @Override
  public Optional<Schema> byId(int id) {
    return id < 0 ? Optional.empty() : fetch(id, "/schemas/ids/");
  }

  @Override
  public Optional<Schema> byGuid(UUID guid) {
    return fetch(guid, "/schemas/guids/");
  }

  private Optional<Schema> fetch(Object name, String route) {
    Schema known = schemas.get(name);
    if (known != null) {
      return Optional.of(known);
    }
    Optional<Schema> fetched = http.call(route + name, null).flatMap(RegistryClient::avro);
    fetched.ifPresent(schema -> schemas.put(name, schema));
    return fetched;
  }

  /** Keeps both directions, so that our own records stay readable while the registry is away. */
  private int remember(String subject, Schema schema, JsonNode answer) {
    if (!answer.path("id").isInt()) {
      throw new RegistryException("The registry gave no id for " + subject, 502, null);
    }
    int id = answer.path("id").intValue();
    ids.put(new Version(subject, schema), id);
    schemas.putIfAbsent(id, schema);
    return id;
  }

  private static boolean sameLayout(JsonNode registered, Schema schema) {
    return avro(registered)
        .filter(s -> parsingFingerprint64(s) == parsingFingerprint64(schema))
        .isPresent();
  }

  private static Optional<Schema> avro(JsonNode answer) {
    if (!answer.path("schemaType").asText("AVRO").equals("AVRO")) {
      return Optional.empty();
    }
    try {
      return Optional.of(new Schema.Parser().parse(answer.path("schema").asText()));
    } catch (AvroRuntimeException e) {
      return Optional.empty();
    }
  }

  private static String path(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }

  private static JsonNode body(Schema schema) {
    return JsonNodeFactory.instance.objectNode().put("schema", portableText(schema));
  }
}
