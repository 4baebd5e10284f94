package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * The reply of Prometheus's {@code query_range}, or its matrix alone, as {@code promtool} prints
 * it.
 */
final class PrometheusOutput {
  private static final Set<String> NO_VALUE = Set.of("NaN", "+Inf", "-Inf");

  private final JsonCursor json;
  private final ToolOutput output;

  private PrometheusOutput(ToolSource source, ToolOutput output) throws IOException {
    this.json = new JsonCursor(source, output);
    this.output = output;
  }

  static void readReply(ToolSource source, ToolOutput output) throws IOException {
    PrometheusOutput reply = new PrometheusOutput(source, output);
    reply.json.eachDocument(() -> reply.json.members(reply::readMember));
    reply.requireSeries();
  }

  static void readMatrix(ToolSource source, ToolOutput output) throws IOException {
    PrometheusOutput matrix = new PrometheusOutput(source, output);
    matrix.json.eachDocument(matrix::readSeries);
    matrix.requireSeries();
  }

  private void readMember(String name) throws IOException {
    if (name.equals("error")) {
      throw new UnusableFileException("Prometheus refused the query: " + json.text());
    }
    if (name.equals("data")) {
      json.member("result", () -> json.elements(this::readSeries));
    }
  }

  private void readSeries() throws IOException {
    Map<String, String> labels = new TreeMap<>();
    NavigableMap<Instant, Double> values = new TreeMap<>();
    json.members(
        name -> {
          switch (name) {
            case "metric" ->
                json.members(
                    label -> {
                      output.hold(2 + json.text().length() / 32);
                      labels.put(label, json.text());
                    });
            case "values" -> json.elements(() -> readSample(values));
            case "value" ->
                throw new UnusableFileException(
                    "this is Prometheus's answer for one instant; ask query_range");
            default -> {}
          }
        });
    if (!values.isEmpty()) {
      String name = Objects.requireNonNullElse(labels.remove("__name__"), "");
      output.add(new SavedSeries("", name, List.copyOf(labels.values()), "", true, values));
    }
  }

  private void readSample(Map<Instant, Double> values) throws IOException {
    List<String> pair = json.texts();
    if (pair.size() != 2) {
      throw json.wrong("a sample must be a time and a value");
    }
    // A quantile of no requests is NaN.
    if (!NO_VALUE.contains(pair.get(1))) {
      output.hold(ToolOutput.POINT_ITEMS);
      values.put(json.time("a sample's time", pair.get(0)), json.number("a sample", pair.get(1)));
    }
  }

  private void requireSeries() {
    if (output.series().isEmpty()) {
      throw new UnusableFileException(
          "Prometheus gave no samples; check the query's labels and times");
    }
  }
}
