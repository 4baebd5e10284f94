package io.fleetwatch.simulator.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A server on loopback that the real SDK takes for AWS, and that a function answers for. */
public final class LoopbackAws implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * A request, in either the JSON or the Query protocol.
   *
   * @param input a JSON body, or a Query request's parameters under their dotted names
   */
  public record Call(String action, JsonNode input, MultiMap headers, String body) {
    public boolean isJson() {
      return headers.contains("X-Amz-Target");
    }

    public String text(String member) {
      return input.path(member).asText("");
    }

    /** A member that is a list of texts. */
    public List<String> texts(String member) {
      return IntStream.iterate(0, i -> i + 1)
          .mapToObj(
              i ->
                  isJson() ? input.path(member).path(i) : input.path(member + ".member." + (i + 1)))
          .takeWhile(JsonNode::isTextual)
          .map(JsonNode::asText)
          .toList();
    }

    /** The member {@code NextToken}, which this stand-in makes an offset. */
    int offset() {
      return input.path("NextToken").asInt(0);
    }

    public Reply json(Map<String, ?> output) {
      return new Reply(200, JSON.valueToTree(output).toString());
    }

    public Reply xml(CharSequence result) {
      return new Reply(
          200,
          "<%1$sResponse><%1$sResult>%2$s</%1$sResult></%1$sResponse>".formatted(action, result));
    }

    public Reply error(int status, String code, String message) {
      return new Reply(
          status,
          isJson()
              ? JSON.valueToTree(Map.of("__type", code, "message", message)).toString()
              : "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"
                  .formatted(code, message));
    }
  }

  /** An answer to a call. */
  public record Reply(int status, String body) {}

  private final HttpServer server;

  public LoopbackAws(Vertx vertx, Function<Call, Reply> aws) {
    this.server =
        vertx
            .createHttpServer()
            .requestHandler(
                request ->
                    request
                        .body()
                        .compose(
                            body ->
                                vertx.executeBlocking(
                                    () -> aws.apply(call(request, body.toString(UTF_8))), false))
                        .otherwise(failure -> new Reply(500, failure.toString()))
                        .onSuccess(
                            reply ->
                                request.response().setStatusCode(reply.status()).end(reply.body())))
            .listen(0, "127.0.0.1")
            .await();
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.actualPort());
  }

  @Override
  public void close() {
    server.close().await();
  }

  private static Call call(HttpServerRequest request, String body) {
    String target = request.getHeader("X-Amz-Target");
    if (target != null) {
      try {
        String action = target.substring(target.indexOf('.') + 1);
        return new Call(action, JSON.readTree(body), request.headers(), body);
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
    }
    ObjectNode form = JSON.createObjectNode();
    for (String pair : body.split("&", -1)) {
      String[] sides = pair.split("=", 2);
      form.put(sides[0], sides.length < 2 ? "" : URLDecoder.decode(sides[1], UTF_8));
    }
    return new Call(form.path("Action").asText(), form, request.headers(), body);
  }
}
