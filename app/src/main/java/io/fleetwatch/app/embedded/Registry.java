package io.fleetwatch.app.embedded;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.app.embedded.Subjects.Refusal;
import io.fleetwatch.app.embedded.Subjects.Version;
import io.fleetwatch.app.web.SameSite;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** A small schema registry on loopback that speaks Confluent's REST API, for Avro only. */
public final class Registry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Subjects subjects;
  private final Router router;
  private final HttpServer server;

  /** Port 0 takes any free port. */
  public Registry(Vertx vertx, Path file, int port) {
    this.subjects = new Subjects(file);
    this.router = Router.router(vertx);
    router.route().handler(BodyHandler.create(false).setBodyLimit(1 << 20));
    subjectRoutes();
    schemaRoutes();
    compatibilityRoutes();
    router.route().handler(request -> refuse(request, new Refusal(404, "HTTP 404 Not Found")));
    this.server = vertx.createHttpServer().requestHandler(router).listen(port, "127.0.0.1").await();
  }

  public String url() {
    return "http://127.0.0.1:" + server.actualPort();
  }

  @Override
  public void close() {
    server.close().await();
  }

  private void subjectRoutes() {
    on(HttpMethod.GET, "/subjects", r -> subjects.names());
    on(
        HttpMethod.GET,
        "/subjects/:subject/versions",
        r -> subjects.versions(subject(r)).stream().map(Version::version).toList());
    on(
        HttpMethod.GET,
        "/subjects/:subject/versions/:version",
        r -> subjects.version(subject(r), part(r, "version")));
    on(
        HttpMethod.POST,
        "/subjects/:subject/versions",
        r -> subjects.register(subject(r), schema(r)));
    on(HttpMethod.POST, "/subjects/:subject", r -> subjects.find(subject(r), schema(r)));
  }

  private void schemaRoutes() {
    on(HttpMethod.GET, "/schemas/types", r -> List.of("AVRO"));
    on(
        HttpMethod.GET,
        "/schemas/ids/:id",
        r -> {
          String id = part(r, "id");
          return Map.of(
              "schema", subjects.schema(id.matches("\\d{1,9}") ? Integer.parseInt(id) : 0));
        });
    on(
        HttpMethod.GET,
        "/schemas/guids/:guid",
        r -> Map.of("schema", subjects.schemaByGuid(part(r, "guid"))));
  }

  private void compatibilityRoutes() {
    on(
        HttpMethod.POST,
        "/compatibility/subjects/:subject/versions",
        r -> compatible(r, subjects.versions(subject(r))));
    on(
        HttpMethod.POST,
        "/compatibility/subjects/:subject/versions/:version",
        r -> compatible(r, List.of(subjects.version(subject(r), part(r, "version")))));
    for (String path : List.of("/config", "/config/:subject")) {
      on(HttpMethod.GET, path, r -> Map.of("compatibilityLevel", subjects.level(subject(r))));
      on(
          HttpMethod.PUT,
          path,
          r -> {
            subjects.setLevel(subject(r), level(r));
            return Map.of("compatibility", subjects.level(subject(r)));
          });
    }
  }

  private Map<String, ?> compatible(RoutingContext request, List<Version> with) {
    List<String> faults =
        subjects.faults(
            subject(request), schema(request), with.stream().map(Version::schema).toList());
    return Map.of("is_compatible", faults.isEmpty(), "messages", faults);
  }

  private void on(HttpMethod method, String path, Function<RoutingContext, Object> answer) {
    router
        .route(method, path)
        .blockingHandler(
            request -> {
              try {
                if (SameSite.isCrossSiteWrite(request.request())) {
                  throw new Refusal(40301, "Another site's page may not write here.");
                }
                reply(request, 200, answer.apply(request));
              } catch (Refusal refusal) {
                refuse(request, refusal);
              }
            });
  }

  private static String subject(RoutingContext request) {
    return Objects.requireNonNullElse(request.pathParam("subject"), Subjects.GLOBAL);
  }

  private static String part(RoutingContext request, String name) {
    return Objects.requireNonNull(request.pathParam(name));
  }

  private static String schema(RoutingContext request) {
    JsonNode body = body(request);
    if (!body.path("schemaType").asText("AVRO").equals("AVRO")
        || !body.path("references").isEmpty()) {
      throw new Refusal(42201, "This registry holds only Avro schemas without references.");
    }
    return body.path("schema").asText();
  }

  private static Compatibility level(RoutingContext request) {
    try {
      return Compatibility.valueOf(body(request).path("compatibility").asText());
    } catch (IllegalArgumentException e) {
      throw new Refusal(42203, "The level must be one of " + List.of(Compatibility.values()));
    }
  }

  private static JsonNode body(RoutingContext request) {
    try {
      return JSON.readTree(Objects.requireNonNullElse(request.body().asString(), ""));
    } catch (IOException e) {
      throw new Refusal(400, "The body is not JSON.");
    }
  }

  private static void refuse(RoutingContext request, Refusal refusal) {
    int status = refusal.code < 1000 ? refusal.code : refusal.code / 100;
    reply(
        request,
        status,
        Map.of("error_code", refusal.code, "message", String.valueOf(refusal.getMessage())));
  }

  private static void reply(RoutingContext request, int status, Object body) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/vnd.schemaregistry.v1+json")
        .end(JSON.valueToTree(body).toString());
  }
}
