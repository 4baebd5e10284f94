package io.fleetwatch.schemas.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Calls to the registry, with failover between its URLs and a few quick retries. */
final class RegistryHttp {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int LEAST_ATTEMPTS = 3;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final RegistrySettings settings;
  private final HttpClient http;
  private volatile int preferred;

  RegistryHttp(RegistrySettings settings) {
    this.settings = settings;
    HttpClient.Builder builder =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
    settings.tls().ifPresent(builder::sslContext);
    this.http = builder.build();
  }

  /**
   * GETs the path, or POSTs a body to it. Empty if the registry says that there is no such thing.
   */
  Optional<JsonNode> call(String path, @Nullable JsonNode body) {
    List<URI> urls = settings.urls();
    try {
      for (int attempt = 1; ; attempt++) {
        int index = preferred;
        try {
          return callOnce(urls.get(index), path, body);
        } catch (RegistryException e) {
          if (!e.isTemporary() || attempt >= Math.max(LEAST_ATTEMPTS, urls.size())) {
            throw e;
          }
          preferred = (index + 1) % urls.size();
          Thread.sleep(PAUSE.toMillis() * attempt);
        }
      }
    } catch (InterruptedException e) {
      throw new RegistryException(
          "Interrupted while calling the registry", 0, new InterruptException(e));
    }
  }

  private Optional<JsonNode> callOnce(URI url, String path, @Nullable JsonNode body)
      throws InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(TIMEOUT)
            .header("Accept", MEDIA_TYPE + ", application/json");
    settings.authorization().ifPresent(value -> request.header("Authorization", value));
    if (body != null) {
      request.header("Content-Type", MEDIA_TYPE).POST(BodyPublishers.ofString(body.toString()));
    }
    HttpResponse<String> response;
    try {
      response = http.send(request.build(), BodyHandlers.ofString());
    } catch (IOException e) {
      String cause = e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
      throw new RegistryException("Can't reach the schema registry at " + url + ": " + cause, 0, e);
    }
    int status = response.statusCode();
    JsonNode answer = parse(response.body());
    if (status == 200 && answer.isContainerNode()) {
      return Optional.of(answer);
    }
    // A proxy's 404 has no error code, and says nothing about the schema.
    if (status == 404 && answer.has("error_code")) {
      return Optional.empty();
    }
    throw new RegistryException(
        "The schema registry at %s answered %s with HTTP %d: %s"
            .formatted(url, path, status, answer.path("message").asText("not a registry's reply")),
        status,
        null);
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
