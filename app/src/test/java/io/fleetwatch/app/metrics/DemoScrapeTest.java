package io.fleetwatch.app.metrics;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A real Prometheus on a running demo, and on an instance with the parts that the demo lacks. */
class DemoScrapeTest {
  private static final Pattern SELECTOR =
      Pattern.compile("\\b(up\\b|(fleetwatch|jvm|process)_\\w+)(\\{[^}]*})?");

  private static final String ADDRESS = "127.0.0.1:" + Ports.free();
  private static final String DEMO_URL = "http://" + ADDRESS;

  @AutoClose private static Prometheus prometheus;
  @AutoClose private static Child demo;
  @AutoClose private static Pipeline rest;

  @BeforeAll
  static void scrapeTheDemo() throws IOException {
    prometheus = new Prometheus();
    demo = Cli.spawn("demo", "--listen", ADDRESS);
    String nowhere = "http://127.0.0.1:" + Ports.free();
    rest =
        Pipeline.start(
            """
            aws: {region: us-east-1, endpoint: "%s", access_key_id: test, secret_access_key: test}
            deployments: [{name: captured, capture: {uri: "s3://bucket/capture"}}]
            alerts: {webhook: "%s"}
            """
                .formatted(nowhere, nowhere),
            Role.POLL,
            Role.NOTIFY,
            Role.WEB);
    prometheus.scrape(DEMO_URL, rest.url("/"));
    demo.untilLogged("The story is told");
  }

  @Test
  void promtoolFindsNothingWrongWithTheMetrics() {
    for (String metrics : scrapes()) {
      assertThat(metrics).contains("fleetwatch_dead_letters_total", "jvm_memory_used_bytes");
      try (Child promtool =
          Child.of(
              "sh",
              "-c",
              "exec \"$0\" check metrics < \"$1\"",
              Programs.require("promtool"),
              Scratch.file("metrics", metrics))) {
        assertThat(promtool.awaitExit()).as(promtool.log()).isZero();
        assertThat(promtool.log()).isEmpty();
      }
    }
  }

  @Test
  void everyShippedQueryRunsAndEverySeriesThatItSelectsExists() {
    for (Shipped.Query query : Shipped.queries()) {
      prometheus.query(query.expression());
    }
    List<String> selectors =
        Shipped.queries().stream()
            .flatMap(query -> SELECTOR.matcher(query.expression()).results())
            .map(MatchResult::group)
            .distinct()
            .toList();

    assertThat(selectors).hasSizeGreaterThan(40);
    eventually(
        () ->
            assertThat(selectors)
                .filteredOn(
                    selector ->
                        prometheus
                            .get("series?match%5B%5D=" + URLEncoder.encode(selector, UTF_8))
                            .isEmpty())
                .isEmpty());
  }

  @Test
  void theRulesRaiseTheDemosFindingsAndNoFalseAlarm() {
    assertThat(prometheus.get("rules").findValuesAsText("health"))
        .hasSize(Shipped.rules().size())
        .containsOnly("ok");
    eventually(
        () ->
            assertThat(
                    prometheus.query(
                        "count by (alertname) (max_over_time(ALERTS{alertstate=\"firing\"}[1h]))"))
                .extracting(sample -> sample.at("/metric/alertname").asText())
                .contains(
                    "FleetwatchWatchdog",
                    "FleetwatchGreedyViolations",
                    "FleetwatchDecisionLagOverLimit")
                .doesNotContain("FleetwatchDown", "FleetwatchPollStale", "FleetwatchSourceQuiet"));
  }

  @Test
  void everyMetricIsDocumented() throws IOException {
    String page = Files.readString(Path.of("../docs/reference/metrics.md"));
    Stream<String> names =
        scrapes().stream()
            .flatMap(
                metrics -> Pattern.compile("# TYPE fleetwatch_(\\w+)").matcher(metrics).results())
            .map(found -> found.group(1).replaceFirst("_seconds_max$", "_seconds"));

    assertThat(names).isNotEmpty().filteredOn(name -> !page.contains("`" + name + "`")).isEmpty();
    assertThat(scrapes().stream().flatMap(String::lines))
        .filteredOn(line -> line.startsWith("# HELP fleetwatch_"))
        .isNotEmpty()
        .allMatch(line -> line.matches("# HELP \\w+( \\S+){3,}"), "says what it means");
  }

  private static List<String> scrapes() {
    return List.of(Http.get(DEMO_URL + "/metrics").body(), rest.get("/metrics").body());
  }
}
