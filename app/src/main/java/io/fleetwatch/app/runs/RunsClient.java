package io.fleetwatch.app.runs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetwatch.app.UserError;
import io.fleetwatch.app.text.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Calls a running service's recording routes. Sending a mark twice is harmless, so it retries. */
public final class RunsClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();
  private final String url;
  private final @Nullable String token;
  private final Duration patience;

  /** A service that is away or busy is tried again until {@code patience} has passed. */
  public RunsClient(URI url, @Nullable String token, Duration patience) {
    if (url.getHost() == null
        || !String.valueOf(url.getScheme()).matches("https?")
        || url.getUserInfo() != null) {
      throw new UserError("--url must look like http://127.0.0.1:8080, with no login in it.");
    }
    this.url = url.toString().replaceFirst("/+$", "");
    this.token = token == null || token.isBlank() ? null : token.strip();
    if (this.token != null && !this.token.matches("[ -~]+")) {
      throw new UserError("FLEETWATCH_TOKEN holds a character that can't be sent in a header.");
    }
    this.patience = patience;
  }

  public String url() {
    return url;
  }

  /** Posts one row, and throws {@link UserError} with the reason if it is rejected. */
  public void postRow(String table, JsonNode row) throws IOException {
    postRows(table, List.of(row));
  }

  /** The same for several rows, of which the service keeps those that it does not reject. */
  public void postRows(String table, List<? extends JsonNode> rows) throws IOException {
    String lines = rows.stream().map(JsonNode::toString).collect(joining("\n"));
    JsonNode rejected = post(table, lines.getBytes(UTF_8)).path("rejected");
    if (!rejected.isEmpty()) {
      throw new UserError(rejected.path(0).path("reason").asText());
    }
  }

  /** Returns the reply, with its {@code accepted} and {@code rejected}. */
  public JsonNode post(String table, byte[] rows) throws IOException {
    return call(request(table).POST(HttpRequest.BodyPublishers.ofByteArray(rows)));
  }

  /** Every run that passes the filters, latest first. */
  public List<JsonNode> runs(Map<String, String> filters) throws IOException {
    return list("runs", filters);
  }

  /** Every item of one of the API's lists that passes the filters. */
  public List<JsonNode> list(String route, Map<String, String> filters) throws IOException {
    String query =
        filters.entrySet().stream()
            .map(f -> "&" + f.getKey() + "=" + encode(f.getValue()))
            .collect(joining());
    List<JsonNode> items = new ArrayList<>();
    String cursor = "";
    while (true) {
      JsonNode page = call(request(route + "?limit=1000" + query + cursor));
      page.path("items").forEach(items::add);
      if (!page.hasNonNull("next")) {
        return items;
      }
      cursor = "&cursor=" + encode(page.path("next").asText());
    }
  }

  private HttpRequest.Builder request(String route) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + "/api/v1/" + route)).timeout(TIMEOUT);
    return token == null ? request : request.header("Authorization", "Bearer " + token);
  }

  private JsonNode call(HttpRequest.Builder request) throws IOException {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      while (true) {
        try {
          return answer(http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        } catch (IOException e) {
          if (System.nanoTime() - deadline >= 0) {
            throw new IOException(
                e instanceof ConnectException
                    ? "Nothing answers at "
                        + url
                        + ". Start `fleetwatch serve`, or give its address with --url."
                    : "The call to " + url + " failed: " + Failures.describe(e));
          }
          Thread.sleep(PAUSE.toMillis());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while calling " + url);
    }
  }

  private JsonNode answer(HttpResponse<String> response) throws IOException {
    int status = response.statusCode();
    JsonNode body = parse(response.body());
    if (body.has("rejected") || body.has("items") || (status == 202 && body.has("id"))) {
      return body;
    }
    String error =
        body.path("error").asText("it answered " + status + ", and not as Fleetwatch does");
    if (status >= 500 || status == 429) {
      throw new IOException(error);
    }
    throw new UserError(
        status == 401 ? url + " wants its token. Put it in FLEETWATCH_TOKEN." : url + ": " + error);
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException e) {
      return JSON.missingNode();
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
