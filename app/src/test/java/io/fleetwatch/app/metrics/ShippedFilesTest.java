package io.fleetwatch.app.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShippedFilesTest {
  private final List<JsonNode> alerts =
      Shipped.rules().stream().filter(rule -> rule.has("alert")).toList();

  @Test
  void promtoolPassesTheConfigurationAndTheRuleTests() {
    promtool("check", "config", "--syntax-only", Shipped.RULES.resolve("prometheus.yml"));
    assertThat(Shipped.files(Shipped.RULES, ".test.yml"))
        .hasSize(2)
        .allSatisfy(file -> promtool("test", "rules", file));
  }

  @Test
  void everyKindOfAlertHasARuleOfItsName() {
    for (AlertKind kind : EnumSet.complementOf(EnumSet.of(AlertKind.TEST, AlertKind.OTHER))) {
      assertThat(alerts)
          .filteredOn(
              rule -> rule.path("expr").asText().contains("kind=\"" + Records.word(kind) + "\""))
          .extracting(rule -> rule.path("alert").asText().toUpperCase(Locale.ROOT))
          .containsExactly("FLEETWATCH" + kind.name().replace("_", ""));
    }
  }

  @Test
  void everyRuleIsCompleteAndInTheRunbook() throws IOException {
    List<String> runbook = Files.readAllLines(Path.of("../docs/runbook.md"));
    for (JsonNode rule : alerts) {
      assertThat(runbook).contains("### " + rule.path("alert").asText());
      assertThat(List.of("/labels/severity", "/annotations/summary", "/annotations/description"))
          .noneMatch(part -> rule.at(part).asText().isBlank());
    }
  }

  /**
   * Every instance exports the same findings, so a query that sums them first is wrong with two.
   */
  @Test
  void everyQueryMergesInstancesBeforeItUsesAFinding() {
    String finding =
        "fleetwatch_(tokens|violations|unverifiable|episodes|last_episode|fleet|decision_lag|dead_letters|alert_firing)";
    String merged =
        "(max|min) (without \\(instance, pod\\)|by \\([\\w, ]+\\)) \\((\\w+\\()?" + finding;

    assertThat(Shipped.panelQueries())
        .anyMatch(query -> query.expression().matches(".*" + merged + ".*"))
        .allSatisfy(
            query ->
                assertThat(query.expression().replaceAll(merged, ""))
                    .doesNotContainPattern(finding));
  }

  /** A replica that leaks from its first token is never scraped at zero. */
  @Test
  void aRangeCountsAllOfASeriesThatBeganInIt(@TempDir Path folder) throws IOException {
    String violations =
        Shipped.panelQueries().stream()
            .filter(query -> query.title().equals("Violations"))
            .findFirst()
            .orElseThrow()
            .expression();
    Path file = folder.resolve("range.test.yml");
    Files.writeString(
        file,
        """
        tests:
          - interval: 1m
            input_series:
              - {series: 'fleetwatch_findings_caught_up{job="f", instance="a"}', values: 1x90}
              - {series: 'fleetwatch_violations_total{job="f", instance="a", replica="old"}', values: 100x44 103x45}
              - {series: 'fleetwatch_violations_total{job="f", instance="b", replica="old"}', values: _x50 103x40}
              - {series: 'fleetwatch_violations_total{job="f", instance="a", replica="new"}', values: _x80 40x10}
            promql_expr_test:
              - {expr: '%1$s', eval_time: 90m, exp_samples: [{labels: '{}', value: 43}]}
              # Nothing was scraped at this range's start, so the first 100 may be from before it.
              - {expr: '%1$s', eval_time: 55m, exp_samples: [{labels: '{}', value: 3}]}
        """
            .formatted(violations));

    promtool("test", "rules", file);
  }

  @Test
  void dashboardsHaveAFixedUidAndUseTheDatasourceVariable() {
    assertThat(Shipped.dashboards())
        .extracting(dashboard -> dashboard.path("uid").asText())
        .containsExactly("fleetwatch-autoscaling", "fleetwatch-health", "fleetwatch-tokens");
    for (JsonNode dashboard : Shipped.dashboards()) {
      assertThat(dashboard.at("/templating/list/0/type").asText()).isEqualTo("datasource");
      assertThat(dashboard.findValues("datasource"))
          .isNotEmpty()
          .allMatch(source -> source.path("uid").asText().equals("${datasource}"));
    }
  }

  private static void promtool(Object... args) {
    List<Object> command = new ArrayList<>(List.of(args));
    command.add(0, Programs.require("promtool"));
    try (Child promtool = Child.of(command.toArray())) {
      assertThat(promtool.awaitExit()).as(promtool.log()).isZero();
    }
  }
}
