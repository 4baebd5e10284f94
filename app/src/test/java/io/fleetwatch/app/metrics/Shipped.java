package io.fleetwatch.app.metrics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The rules and dashboards in deploy/. */
final class Shipped {
  static final Path RULES = Path.of("../deploy/prometheus");
  static final Path DASHBOARDS = Path.of("../deploy/grafana/dashboards");

  private static final ObjectMapper YAML = new YAMLMapper();

  /** A rule's or a panel's query, with Grafana's variables filled in as for "All". */
  record Query(String title, String expression, boolean instant) {}

  private Shipped() {}

  static List<JsonNode> rules() {
    return files(RULES, ".rules.yml").stream()
        .flatMap(file -> read(file).findParents("expr").stream())
        .toList();
  }

  static List<JsonNode> dashboards() {
    return files(DASHBOARDS, ".json").stream().map(Shipped::read).toList();
  }

  static List<Query> panelQueries() {
    return dashboards().stream()
        .flatMap(dashboard -> dashboard.path("panels").valueStream())
        .flatMap(
            panel ->
                panel
                    .path("targets")
                    .valueStream()
                    .map(
                        target ->
                            new Query(
                                panel.path("title").asText(),
                                filled(target.path("expr").asText()),
                                target.path("instant").asBoolean())))
        .toList();
  }

  static List<Query> queries() {
    Stream<Query> rules =
        rules().stream()
            .map(
                rule ->
                    new Query(
                        rule.path("alert").asText(rule.path("record").asText()),
                        rule.path("expr").asText(),
                        true));
    Stream<Query> variables =
        dashboards().stream()
            .flatMap(dashboard -> dashboard.at("/templating/list").valueStream())
            .filter(variable -> variable.path("type").asText().equals("query"))
            .map(variable -> variable.path("query").asText())
            .map(
                query ->
                    new Query(
                        query,
                        query.replaceAll("label_values\\((\\w+), (\\w+)\\)", "$1{$2!=\"\"}"),
                        true));
    return Stream.of(rules, variables, panelQueries().stream()).flatMap(some -> some).toList();
  }

  static List<Path> files(Path folder, String suffix) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String filled(String expression) {
    return expression
        .replace("$__range", "1h")
        .replace("$__rate_interval", "1m")
        .replaceAll("\"\\$\\w+\"", "\".*\"");
  }

  private static JsonNode read(Path file) {
    try {
      return YAML.readTree(file.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
