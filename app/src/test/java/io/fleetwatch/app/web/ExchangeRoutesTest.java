package io.fleetwatch.app.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.producers.KafkaSink;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.testing.Http;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ExchangeRoutesTest {
  private static final String PATH = "/api/v1/exchanges";
  private static Pipeline pipeline;

  @BeforeAll
  static void start() {
    pipeline =
        Pipeline.start(
            """
            http: {max_body_mb: 1}
            deployments: [{name: chat, engine: vllm, defaults: {top_k: 1}}]
            """,
            Role.WEB,
            Role.STREAMS);
  }

  @AfterAll
  static void stop() {
    pipeline.close();
  }

  @Test
  void goodLinesArePublishedAndBadOnesNumbered() {
    Http.Response reply =
        pipeline.post(
            PATH,
            """
            {"id": "a", "deployment": "chat", "request": {"messages": ["a private prompt"]}}
            {"id": "b", "request":
            {"id": "c", "request": {}, "time": "2150-01-01T00:00:00Z"}
            {"id": "d", "request": {}, "response": "upstream timed out"}
            """);

    assertThat(reply.status()).isEqualTo(202);
    assertThat(reply.json().path("accepted").asInt()).isEqualTo(2);
    assertThat(reply.json().path("rejected").findValuesAsText("line")).containsExactly("2", "3");
    assertThat(reply.json().path("warnings").findValuesAsText("line")).containsExactly("4");
    Pipeline.eventually(() -> assertThat(published("a")).hasSize(1));
    TokenBatch record = published("a").get(0);
    assertThat(record.getOrigin()).isEqualTo(Origin.HTTP);
    assertThat(record.getDefaultsDeclared()).isTrue();
    assertThat(record.getSampling().getGreedy()).isTrue();
    assertThat(record.toString()).doesNotContain("private");
  }

  @Test
  void aBatchJobsLinesArePairedWithinOneBody() {
    Http.Response reply =
        pipeline.post(
            PATH,
            """
            {"custom_id": "r1", "body": {"messages": [], "temperature": 0}}
            {"custom_id": "unanswered", "body": {"messages": []}}
            {"id": "job-0", "custom_id": "unasked", "response": {"body": {"choices": []}}}
            {"id": "job-1", "custom_id": "r1", "response": {"body": {"choices": []}}}
            """);

    assertThat(reply.json().path("accepted").asInt()).isEqualTo(1);
    assertThat(reply.json().path("warnings").findValuesAsText("line")).containsExactly("2");
    assertThat(reply.json().path("rejected").findValuesAsText("line")).containsExactly("3");
    Pipeline.eventually(() -> assertThat(published("job-1")).hasSize(1));
    assertThat(published("job-1").get(0).getSampling().getGreedy()).isTrue();
  }

  @Test
  void aPostedFileListsTheViolationsThatCheckFinds() throws IOException {
    Path file = Path.of("../testdata/exchanges/mixed-load.jsonl.gz");
    List<String> expected = new ArrayList<>();
    for (JsonNode exchange : Cli.run("check", "--json", file).jsonLines()) {
      exchange.path("violations").forEach(v -> expected.add(identity(exchange.path("id"), v)));
    }

    Http.Response reply = Http.send("POST", pipeline.url(PATH), Files.readAllBytes(file));

    assertThat(reply.json().path("accepted").asInt()).isEqualTo(160);
    Pipeline.eventually(
        () ->
            assertThat(pipeline.get("/api/v1/violations?limit=1000").json().path("items"))
                .map(violation -> identity(violation.path("exchange_id"), violation))
                .hasSize(434)
                .hasSameElementsAs(expected));
  }

  @Test
  void anExchangeThatTheAuditWouldRefuseIsRejectedWhole() {
    String tokens = "{\"logprob\":-1},".repeat(300) + "{}";
    Http.Response reply =
        pipeline.post(
            PATH,
            """
            {"id": "huge", "request": {}, "response": {"usage": {"completion_tokens": 2000000000}, \
            "choices": [{"logprobs": {"content": [%s]}}]}}
            {"id": "after", "request": {}}
            """
                .formatted(tokens));

    assertThat(reply.json().path("accepted").asInt()).isEqualTo(1);
    assertThat(reply.json().at("/rejected/0/reason").asText())
        .contains("unreported is 1999999699", "completion_tokens");
    Pipeline.eventually(() -> assertThat(published("after")).hasSize(1));
    assertThat(published("huge")).isEmpty();
  }

  @Test
  void aBodyWithNoExchangeIsABadRequest() {
    Http.Response reply = pipeline.post(PATH, "id,request\n");

    assertThat(reply.status()).isEqualTo(400);
    assertThat(reply.json().at("/rejected/0/reason").asText()).isEqualTo("not a JSON object");
  }

  @Test
  void aGzipBodyIsReadOnlyUpToALimit() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(body)) {
      gzip.write(("{\"request\": {}}\n" + " ".repeat(17 << 20)).getBytes(UTF_8));
    }

    Http.Response reply = Http.send("POST", pipeline.url(PATH), body.toByteArray());

    assertThat(reply.json().path("accepted").asInt()).isEqualTo(1);
    assertThat(reply.json().at("/rejected/0/reason").asText()).contains("limit of 16 MiB");
  }

  @Test
  void whatKafkaDoesNotAcknowledgeIsA503() {
    try (Pipeline other = pipeline.another(Role.WEB)) {
      ((KafkaSink) other.services().sink()).close();

      assertThat(other.post(PATH, "{\"request\": {}}").status()).isEqualTo(503);
    }
  }

  private static String identity(JsonNode exchangeId, JsonNode violation) {
    return List.of(
            exchangeId,
            violation.path("kind"),
            violation.path("choice"),
            violation.path("position"))
        .toString();
  }

  private static List<TokenBatch> published(String id) {
    return pipeline.all(Topics.TOKENS).stream().filter(r -> r.getExchangeId().equals(id)).toList();
  }
}
