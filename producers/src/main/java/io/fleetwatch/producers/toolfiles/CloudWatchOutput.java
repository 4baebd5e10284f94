package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The JSON of the AWS CLI's {@code get-metric-statistics} and {@code get-metric-data}. */
final class CloudWatchOutput {
  /** Of several statistics, the first of these is read, or else a percentile. */
  private static final List<String> PREFERRED = List.of("Average", "Sum", "Maximum");

  private final JsonCursor json;
  private final ToolOutput output;
  private final Map<String, String> names = new HashMap<>();
  private final Map<String, NavigableMap<Instant, Double>> byStatistic = new TreeMap<>();

  private CloudWatchOutput(JsonCursor json, ToolOutput output) {
    this.json = json;
    this.output = output;
  }

  static void readStatistics(ToolSource source, ToolOutput output) throws IOException {
    JsonCursor json = new JsonCursor(source, output);
    json.eachDocument(() -> new CloudWatchOutput(json, output).readStatistics());
  }

  private void readStatistics() throws IOException {
    json.members(
        name -> {
          if (name.equals("Datapoints")) {
            json.elements(this::readDatapoint);
          } else if (name.equals("Label")) {
            names.put(name, json.text());
          }
        });
    if (byStatistic.isEmpty()) {
      throw noPoints("the query");
    }
    String statistic =
        PREFERRED.stream()
            .filter(byStatistic::containsKey)
            .findFirst()
            .orElse(Collections.max(byStatistic.keySet()));
    if (byStatistic.size() > 1) {
      output.assume(
          "of several statistics, %s was read; ask only for the one that the policy uses"
              .formatted(statistic));
    }
    output.add(series(Objects.requireNonNull(byStatistic.get(statistic))));
  }

  private void readDatapoint() throws IOException {
    Map<String, String> figures = new HashMap<>();
    JsonCursor.MemberReader figure =
        name -> {
          output.hold(ToolOutput.POINT_ITEMS);
          figures.put(name, json.text());
        };
    json.members(
        name -> {
          switch (name) {
            case "Unit" -> names.put(name, json.text());
            case "ExtendedStatistics" -> json.members(figure);
            case "Timestamp", "Average", "Sum", "Maximum", "Minimum", "SampleCount" ->
                figures.put(name, json.text());
            default -> {}
          }
        });
    output.hold(ToolOutput.POINT_ITEMS);
    Instant time = json.time("Timestamp", figures.remove("Timestamp"));
    figures.forEach(
        (statistic, value) ->
            byStatistic
                .computeIfAbsent(statistic, absent -> new TreeMap<>())
                .put(time, json.number(statistic, value)));
  }

  /** A long answer comes in pages, which repeat each query's id. */
  static void readData(ToolSource source, ToolOutput output) throws IOException {
    JsonCursor json = new JsonCursor(source, output);
    Map<String, SavedSeries> byId = new LinkedHashMap<>();
    Map<String, String> lastStatus = new HashMap<>();
    JsonCursor.ValueReader result =
        () -> {
          CloudWatchOutput page = new CloudWatchOutput(json, output);
          SavedSeries part = page.readResult();
          SavedSeries earlier = byId.putIfAbsent(part.id() + " " + part.name(), part);
          if (earlier != null) {
            earlier.values().putAll(part.values());
          }
          lastStatus.put(part.id(), page.names.getOrDefault("StatusCode", "Complete"));
        };
    json.eachDocument(() -> json.member("MetricDataResults", () -> json.elements(result)));
    lastStatus.forEach(
        (id, status) -> {
          if (!status.equals("Complete")) {
            throw new UnusableFileException(
                "query %s ended as %s, so its points are incomplete; ask again, for every page"
                    .formatted(id, status));
          }
        });
    byId.values().stream().filter(series -> !series.values().isEmpty()).forEach(output::add);
    for (SavedSeries series : byId.values()) {
      if (series.values().isEmpty()) {
        throw noPoints("query " + series.id());
      }
    }
  }

  private SavedSeries readResult() throws IOException {
    Map<String, List<String>> arrays = new HashMap<>();
    json.members(
        name -> {
          switch (name) {
            case "Timestamps", "Values" -> arrays.put(name, json.texts());
            case "Id", "Label", "StatusCode" -> names.put(name, json.text());
            default -> {}
          }
        });
    List<String> times = arrays.getOrDefault("Timestamps", List.of());
    List<String> values = arrays.getOrDefault("Values", List.of());
    if (times.size() != values.size()) {
      throw json.wrong(
          "there are %d Timestamps for %d Values".formatted(times.size(), values.size()));
    }
    NavigableMap<Instant, Double> points = new TreeMap<>();
    output.hold(ToolOutput.POINT_ITEMS * (1 + times.size()));
    for (int i = 0; i < times.size(); i++) {
      points.put(json.time("Timestamps", times.get(i)), json.number("Values", values.get(i)));
    }
    return series(points);
  }

  /** Where queries differ in their dimensions, CloudWatch puts those in the label. */
  private SavedSeries series(NavigableMap<Instant, Double> points) {
    String label = names.getOrDefault("Label", "");
    return new SavedSeries(
        names.getOrDefault("Id", ""),
        label,
        List.of(label.split(" ", -1)),
        names.getOrDefault("Unit", ""),
        false,
        points);
  }

  private static UnusableFileException noPoints(String query) {
    return new UnusableFileException(
        "CloudWatch gave no points for %s; check its dimensions, period and unit".formatted(query));
  }
}
