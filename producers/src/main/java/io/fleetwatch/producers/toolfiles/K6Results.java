package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The samples of {@code k6 run --out csv} and {@code --out json}. */
final class K6Results {
  private static final String EXPECTED = "expected_response";
  private static final String ERROR = "error_code";
  static final List<String> TAGS = List.of(EXPECTED, ERROR);

  private static final String DURATION = "http_req_duration";
  private static final String FAILED = "http_req_failed";
  private static final String DROPPED = "dropped_iterations";
  private static final Set<String> METRICS = Set.of(DURATION, FAILED, DROPPED);
  private static final Set<String> MEMBERS = Set.of("metric", "time", "value", EXPECTED, ERROR);

  /** The CSV's times are cut to the second by default, which is half a second early on average. */
  private static final Pattern WHOLE_SECONDS = Pattern.compile("\\d{1,11}|[^.:]*:[^.]*");

  private final RequestLog log;

  private K6Results(ToolOutput output) {
    log = new RequestLog(output);
    output.add(log);
  }

  static void readCsv(ToolSource source, ToolOutput output) throws IOException {
    K6Results results = new K6Results(output);
    source.eachRow(
        row -> {
          String metric = row.text("metric_name");
          if (METRICS.contains(metric)) {
            boolean cut = WHOLE_SECONDS.matcher(row.text("timestamp")).matches();
            Instant time = row.time("timestamp").plusMillis(cut ? 500 : 0);
            results.add(metric, time, row.number("metric_value"), row::text);
          }
        });
    results.requireRequests();
  }

  static void readJson(ToolSource source, ToolOutput output) throws IOException {
    K6Results results = new K6Results(output);
    JsonCursor json = new JsonCursor(source, output);
    json.eachDocument(
        () -> {
          Map<String, String> sample = json.find(MEMBERS);
          String metric = sample.getOrDefault("metric", "");
          // A line without a time declares a metric.
          if (METRICS.contains(metric) && sample.containsKey("time")) {
            results.add(
                metric,
                json.time("time", sample.get("time")),
                json.number("value", sample.get("value")),
                tag -> sample.getOrDefault(tag, ""));
          }
        });
    results.requireRequests();
  }

  /** A sample is stamped when its request ended. */
  private void add(String metric, Instant time, double value, Function<String, String> tags) {
    String expected = tags.apply(EXPECTED);
    if (metric.equals(DURATION)) {
      boolean failed =
          expected.isEmpty() ? !tags.apply(ERROR).isEmpty() : expected.equalsIgnoreCase("false");
      log.add(time.minusMillis(Math.round(value)), value / 1000, RequestLog.Fate.failedIf(failed));
    } else if (metric.equals(DROPPED) && value >= 1) {
      log.addUnsent(time, (int) value);
    } else if (metric.equals(FAILED) && expected.isEmpty() && value > 0) {
      // A script may turn tags off. A request's samples are written together, with this one last.
      log.failLast();
    }
  }

  private void requireRequests() {
    if (log.size() == 0) {
      throw new UnusableFileException(
          "k6's results hold no %s, and only HTTP requests are read".formatted(DURATION));
    }
  }
}
