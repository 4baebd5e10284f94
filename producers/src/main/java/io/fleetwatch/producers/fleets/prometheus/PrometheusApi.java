package io.fleetwatch.producers.fleets.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.fleetwatch.producers.failures.FailureReason;
import io.fleetwatch.producers.fleets.Buckets;
import io.fleetwatch.producers.fleets.PollException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Range queries over Prometheus's HTTP API, which Thanos, Mimir and VictoriaMetrics also speak. */
record PrometheusApi(PrometheusServer server) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MOST_BYTES = 8 << 20;
  private static final int CONNECT_MILLIS = 5_000;
  private static final int READ_MILLIS = 30_000;

  /** PromQL's remarks on a query. Any other warning comes from a store that could not be read. */
  private static final Pattern HARMLESS = Pattern.compile("PromQL (info|warning)");

  /**
   * An answer to a query.
   *
   * @param disputed the steps at which its series disagree, which have no value
   * @param hasSeries whether there was any series, if only of values that are not numbers
   */
  record Range(
      String query,
      NavigableMap<Instant, Double> values,
      NavigableSet<Instant> disputed,
      boolean hasSeries) {
    static final Range NONE =
        new Range("", Collections.emptyNavigableMap(), Collections.emptyNavigableSet(), false);

    /** A dispute that still goes on is the query's fault. One that is over can't be mended. */
    Range agreedAt(Instant newest) {
      if (disputed.contains(newest)) {
        throw new PollException(
            "The query %s gives several series that disagree. Wrap it in sum(), avg() or max()"
                .formatted(query));
      }
      return this;
    }
  }

  /**
   * A query's finite values at each step from start to end, both included. Several series may take
   * turns, as when an exporter's pod is replaced.
   */
  Range range(String query, Instant start, Instant end, Buckets steps) {
    String form =
        "query=%s&start=%s&end=%s&step=%s"
            .formatted(
                URLEncoder.encode(query, UTF_8),
                start.getEpochSecond(),
                end.getEpochSecond(),
                steps.seconds());
    NavigableMap<Instant, Double> values = new TreeMap<>();
    NavigableSet<Instant> disputed = new TreeSet<>();
    JsonNode result = post(form, query).at("/data/result");
    for (JsonNode series : result) {
      for (JsonNode sample : series.path("values")) {
        double value = sample.path(1).asDouble(Double.NaN);
        long second = sample.path(0).asLong();
        if (Double.isFinite(value)
            && second >= start.getEpochSecond()
            && second <= end.getEpochSecond()) {
          Instant time = Instant.ofEpochSecond(second);
          Double other = values.put(time, value);
          if (other != null && other != value) {
            disputed.add(time);
          }
        }
      }
    }
    disputed.forEach(values::remove);
    return new Range(query, values, disputed, !result.isEmpty());
  }

  private JsonNode post(String form, String query) {
    int status;
    byte[] body;
    try {
      HttpURLConnection http = open();
      try (OutputStream out = http.getOutputStream()) {
        out.write(form.getBytes(UTF_8));
      }
      status = http.getResponseCode();
      try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
        body = in == null ? new byte[0] : in.readNBytes(MOST_BYTES + 1);
      }
    } catch (IOException e) {
      throw new PollException(
          FailureReason.OTHER, "Can't reach Prometheus at " + server + ": " + e, e);
    }
    if (body.length > MOST_BYTES) {
      throw new PollException(
          "The answer to %s is over 8 MiB. Aggregate it to one series".formatted(query));
    }
    JsonNode answer = parse(body);
    if (status == 200 && "success".equals(answer.path("status").asText())) {
      requireWhole(answer, query);
      return answer;
    }
    throw refusal(status, answer.path("error").asText(""), query);
  }

  /** A sum over some of the stores is a wrong number, so none of such an answer is used. */
  private void requireWhole(JsonNode answer, String query) {
    for (JsonNode warning : answer.path("warnings")) {
      if (!HARMLESS.matcher(warning.asText()).find()) {
        throw partial(query, warning.asText());
      }
    }
    if (answer.path("isPartial").asBoolean()) {
      throw partial(query, "isPartial is true");
    }
  }

  private PollException partial(String query, String sign) {
    return new PollException(
        "Prometheus at %s answered %s only in part (%s). Check the stores behind it"
            .formatted(server, query, sign));
  }

  private HttpURLConnection open() throws IOException {
    URI url = URI.create(server.url().toString().replaceAll("/+$", "") + "/api/v1/query_range");
    HttpURLConnection http = (HttpURLConnection) url.toURL().openConnection();
    http.setRequestMethod("POST");
    http.setDoOutput(true);
    http.setConnectTimeout(CONNECT_MILLIS);
    http.setReadTimeout(READ_MILLIS);
    // A redirect would carry the headers, which may be secret, to another host.
    http.setInstanceFollowRedirects(false);
    http.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
    http.setRequestProperty("Accept", "application/json");
    server.headers().forEach(http::setRequestProperty);
    return http;
  }

  private PollException refusal(int status, String error, String query) {
    FailureReason reason =
        switch (status) {
          case 401 -> FailureReason.CREDENTIALS;
          case 403 -> FailureReason.DENIED;
          case 429 -> FailureReason.THROTTLED;
          default -> FailureReason.OTHER;
        };
    String advice =
        switch (reason) {
          case CREDENTIALS, DENIED -> "Check its headers";
          case THROTTLED -> "It is asked too often";
          default -> "Check that its url is the root of a Prometheus API";
        };
    return new PollException(
        reason,
        error.isEmpty()
            ? "Prometheus at %s answered %s with no result. %s".formatted(server, status, advice)
            : "Prometheus at %s refused the query %s: %s".formatted(server, query, error),
        null);
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(new String(body, UTF_8));
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
