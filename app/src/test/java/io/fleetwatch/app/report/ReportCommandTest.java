package io.fleetwatch.app.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportCommandTest {
  private static final Path FLEETS = Path.of("../testdata/field/fleets");
  private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "dead-gap, decision_lag_over_limit",
    "dead-dip, decision_lag_over_limit",
    "never-ready, capacity_not_arriving",
    "all-pods-down, no_capacity"
  })
  void anOutageIsOnePage(String name, String kind) {
    assertThat(pages(report(FLEETS.resolve(name)))).containsExactly(kind);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hpa", "tracking"})
  void aDayPagesOnlyForItsOwnFault(String policy) {
    JsonNode healthy = report(FLEETS.resolve(policy + "-healthy"));
    JsonNode shortage = report(FLEETS.resolve(policy + "-shortage"));

    assertThat(healthy.get("episodes")).hasSizeGreaterThanOrEqualTo(5);
    assertThat(pages(healthy)).isEmpty();
    assertThat(pages(report(FLEETS.resolve(policy + "-dead"))))
        .hasSizeBetween(1, 2)
        .containsOnly("decision_lag_over_limit");
    assertThat(shortage.get("alerts").findValuesAsText("kind")).contains("capacity_not_arriving");
    assertThat(pages(shortage)).doesNotContain("decision_lag_over_limit");
  }

  @Test
  void givesTheLagsTheTimeShortAndWhatIdlingCost() throws IOException {
    writeBurst("chat");

    JsonNode result = report(folder, "--price", "3");

    JsonNode fleet = result.at("/fleets/0");
    assertThat(fleet.get("status").asText()).isEqualTo("healthy");
    assertThat(fleet.at("/decision_lag/max_seconds").asDouble()).isEqualTo(60);
    assertThat(fleet.at("/availability_lag/max_seconds").asDouble()).isEqualTo(300);
    assertThat(fleet.at("/elasticity/short_seconds").asDouble()).isEqualTo(300);
    assertThat(fleet.at("/scale_in_lag/max_seconds").asDouble()).isEqualTo(1200);
    assertThat(fleet.at("/elasticity/idle_instance_hours").asDouble())
        .isCloseTo(2 / 3.0, within(1e-3));
    assertThat(fleet.get("idle_cost").asDouble()).isCloseTo(2, within(1e-2));
  }

  @Test
  void anAlertThatOutlastsItsRunSaysWhenItPaged() {
    Cli report = Cli.run("report", FLEETS.resolveSibling("studies/cloudwatch-statistics"));

    assertThat(report.out()).containsPattern("16:07:00 +still firing +page after 3m ");
  }

  @Test
  void aFleetWithNoMetricsIsNotCalledHealthy() throws IOException {
    writeBurst("chat");
    Files.delete(folder.resolve("metrics.csv"));

    Cli report = Cli.run("report", "--json", folder);

    JsonNode fleet = Http.parse(report.out()).at("/fleets/0");
    assertThat(report.code()).isEqualTo(3);
    assertThat(fleet.get("status").asText()).isEqualTo("not-judged");
    assertThat(fleet.get("pages").isNull()).isTrue();
    assertThat(fleet.get("doubts").toString()).contains("no load or latency metric");
  }

  @Test
  void thePageLoadsNothingAndKeepsANameAsText() throws IOException {
    writeBurst("<script>chat");
    Path page = Files.createDirectory(folder.resolve("out")).resolve("report.html");

    Cli report =
        Cli.run(
            "report",
            folder.resolve("capacity.csv"),
            folder.resolve("metrics.csv"),
            "--html",
            page);

    assertThat(report.code()).isZero();
    assertThat(report.out()).contains("<script>chat", "Decision lag");
    assertThat(page)
        .content()
        .contains("&lt;script&gt;chat", "<svg")
        .doesNotContain("<script", "src=", "<link");
  }

  @Test
  void anUnreachableSourceIsNamedAndGivesNoReport() throws IOException {
    String server = "127.0.0.1:" + Ports.free();
    Path config =
        Files.writeString(
            folder.resolve("fleetwatch.yaml"),
            "fleets: [{resource: chat, prometheus: {url: 'http://%s', desired: a, ready: b}}]"
                .formatted(server));

    Cli report = Cli.run("report", "--config", config);

    assertThat(report.code()).isEqualTo(4);
    assertThat(report.out()).isEmpty();
    assertThat(report.err()).contains(server);
  }

  /**
   * Two hours in which four replicas are needed from minute 10 to 40, and two otherwise. The policy
   * asks at 11, they serve at 15, and it scales in at 60.
   */
  private void writeBurst(String name) throws IOException {
    write(
        "capacity.csv",
        "time,resource,desired,current,policy_load_threshold",
        minute ->
            "%s,%d,%d,10".formatted(name, minute >= 11 && minute < 60 ? 4 : 2, serving(minute)));
    write(
        "metrics.csv",
        "time,resource,signal,period_seconds,value",
        minute ->
            "%s,load,60,%d"
                .formatted(name, (minute >= 10 && minute < 40 ? 36 : 16) / serving(minute)));
  }

  private static int serving(int minute) {
    return minute >= 15 && minute < 60 ? 4 : 2;
  }

  private void write(String file, String header, IntFunction<String> row) throws IOException {
    Files.writeString(
        folder.resolve(file),
        IntStream.range(0, 120)
            .mapToObj(minute -> START.plusSeconds(60L * minute) + "," + row.apply(minute))
            .collect(Collectors.joining("\n", header + "\n", "\n")));
  }

  private static JsonNode report(Path files, String... flags) {
    Cli report =
        Cli.run(Stream.concat(Stream.of("report", "--json", files), Stream.of(flags)).toArray());
    assertThat(report.code()).as(report.err()).isZero();
    return Http.parse(report.out());
  }

  private static List<String> pages(JsonNode report) {
    return report
        .get("alerts")
        .valueStream()
        .filter(alert -> alert.get("severity").asText().equals("critical"))
        .map(alert -> alert.get("kind").asText())
        .toList();
  }
}
