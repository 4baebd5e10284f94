package io.fleetwatch.app.web.views;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.testing.Http;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class OpenApiTest {
  private static final Map<String, String> REQUIRED =
      Map.of(
          "/api/v1/fleet-timeline",
          "fleet=" + URLEncoder.encode(Keys.of(SampleFindings.FLEET), StandardCharsets.UTF_8),
          "/api/v1/deployment-timeline",
          "deployment=chat");

  private static Pipeline pipeline;
  private static JsonNode description;

  @BeforeAll
  static void start() {
    pipeline = Pipeline.start("", Role.WEB, Role.TAP);
    SampleFindings.publishOneOfEach(pipeline, Instant.now().minusSeconds(1500));
    description = pipeline.get("/api/v1/openapi.json").json();
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  static Stream<String> described() {
    return description.get("paths").properties().stream()
        .flatMap(
            path ->
                path.getValue().properties().stream()
                    .map(method -> method.getKey() + " " + path.getKey()));
  }

  static Stream<String> jsonGets() {
    return described()
        .filter(route -> route.startsWith("get "))
        .map(route -> route.substring(4))
        .filter(path -> !path.contains("{"))
        .filter(
            path -> operation("get", path).at("/responses/200/content").has("application/json"));
  }

  static Stream<String> getsWithParameters() {
    return jsonGets().filter(path -> operation("get", path).has("parameters"));
  }

  @Test
  void itDescribesExactlyTheRoutersRoutes() {
    Stream<String> routed =
        pipeline.services().api().router().getRoutes().stream()
            .filter(route -> route.getPath() != null && !route.getPath().startsWith("/assets/"))
            .flatMap(
                route ->
                    route.methods().stream()
                        .map(
                            m ->
                                m.name().toLowerCase(Locale.ROOT)
                                    + " "
                                    + route.getPath().replace(":role", "{role}")));

    assertThat(described()).containsExactlyInAnyOrderElementsOf(routed.toList());
  }

  @Test
  void everyReferenceLeadsSomewhere() {
    assertThat(description.findValuesAsText("$ref"))
        .isNotEmpty()
        .allMatch(reference -> !description.at(reference.substring(1)).isMissingNode());
  }

  @ParameterizedTest
  @MethodSource("jsonGets")
  void aRealAnswerHasTheDescribedShape(String path) {
    String url = path + "?" + REQUIRED.getOrDefault(path, "");
    // An empty list would fit any description of its items. Demand is described as load is.
    eventually(
        () ->
            assertThat(pipeline.get(url).json().properties())
                .filteredOn(
                    member ->
                        !List.of("waiting_for", "down", "unseen_fleets", "unseen_deployments")
                            .contains(member.getKey()))
                .noneMatch(member -> member.getValue().isArray() && member.getValue().isEmpty()));

    assertDescribed("get", path, pipeline.get(url), 200);
  }

  @ParameterizedTest
  @MethodSource("getsWithParameters")
  void aRouteTakesExactlyTheDescribedParameters(String path) {
    List<String> names = new ArrayList<>();
    operation("get", path)
        .get("parameters")
        .forEach(p -> names.add(follow(p).get("name").asText()));

    Http.Response refusal = pipeline.get(path + "?zzzzzzzz=1");

    assertDescribed("get", path, refusal, 400);
    String known = refusal.json().get("error").asText().replaceAll(".*(takes|Use) |\\.$", "");
    assertThat(known.split(", | or ")).containsExactlyInAnyOrderElementsOf(names);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          exchanges | {"id": "a", "request": {"temperature": 0}, "response": {"choices": []}}
          runs      | {"run_id": "r", "resource": "x", "config": "c", "mix": "m", "start": 1700000000}
          requests  | {"time": 1700000000, "resource": "x", "total": 10, "breached": 1}
          capacity  | {"time": "2023-11-14T22:13:20Z", "resource": "x", "desired": 2, "current": null, "policy_max_capacity": 4}
          metrics   | {"time": 1700000000, "resource": "x", "signal": "load", "period_seconds": 60, "value": 1.5}
          """)
  void aDescribedBodyIsAccepted(String route, String row) {
    String path = "/api/v1/" + route;
    JsonNode schema =
        operation("post", path).at("/requestBody/content/application~1x-ndjson/schema");
    assertThat(faults(Http.parse(row), schema, "row")).isEmpty();

    assertDescribed("post", path, pipeline.post(path, row + "\n{}\n"), 202);
    assertDescribed("post", path, pipeline.post(path, "{}\n"), 400);
  }

  @Test
  void theShapeCheckNoticesWhatIsMissingUndescribedOrMistyped() {
    JsonNode answer = Http.parse("{\"line\": \"1\", \"extra\": 0}");

    assertThat(faults(answer, description.at("/components/schemas/LineNote"), "note"))
        .containsExactlyInAnyOrder(
            "note.reason is missing", "note.extra is not described", "note.line is \"1\"");
  }

  private static void assertDescribed(
      String method, String path, Http.Response answer, int status) {
    assertThat(answer.status()).as(answer.body()).isEqualTo(status);
    JsonNode response = follow(operation(method, path).required("responses").required("" + status));
    assertThat(
            faults(answer.json(), response.requiredAt("/content/application~1json/schema"), path))
        .isEmpty();
  }

  private static JsonNode operation(String method, String path) {
    return description.required("paths").required(path).required(method);
  }

  private static JsonNode follow(JsonNode node) {
    return node.has("$ref") ? description.requiredAt(node.get("$ref").asText().substring(1)) : node;
  }

  /** Stricter than JSON Schema in one way: a member that is not described is a fault. */
  private static List<String> faults(JsonNode value, JsonNode reference, String where) {
    JsonNode schema = follow(reference);
    if (schema.has("anyOf")) {
      return schema.get("anyOf").valueStream().anyMatch(s -> faults(value, s, where).isEmpty())
          ? List.of()
          : List.of(where + " is " + value);
    }
    if (!hasType(value, schema)
        || (schema.has("enum") && schema.get("enum").valueStream().noneMatch(value::equals))) {
      return List.of(where + " is " + value);
    }
    List<String> faults = new ArrayList<>();
    if (value.isArray() && schema.has("items")) {
      value.forEach(item -> faults.addAll(faults(item, schema.get("items"), where + "[]")));
    }
    for (JsonNode name : schema.path("required")) {
      if (!value.has(name.asText())) {
        faults.add(where + "." + name.asText() + " is missing");
      }
    }
    for (Map.Entry<String, JsonNode> member : value.properties()) {
      String inner = where + "." + member.getKey();
      JsonNode own = memberSchema(schema, member.getKey());
      if (!own.isMissingNode()) {
        faults.addAll(faults(member.getValue(), own, inner));
      } else if (schema.has("properties")) {
        faults.add(inner + " is not described");
      }
    }
    return faults;
  }

  private static JsonNode memberSchema(JsonNode schema, String name) {
    return Stream.concat(Stream.of(schema), schema.path("allOf").valueStream())
        .map(part -> follow(part).path("properties").path(name))
        .filter(found -> !found.isMissingNode())
        .findFirst()
        .orElse(schema.path("additionalProperties"));
  }

  private static boolean hasType(JsonNode value, JsonNode schema) {
    JsonNode type = schema.required("type");
    return (type.isArray() ? type.valueStream() : Stream.of(type))
        .map(JsonNode::asText)
        .anyMatch(
            name ->
                name.equals("integer")
                    ? value.isIntegralNumber()
                    : name.equalsIgnoreCase(value.getNodeType().name()));
  }
}
