package io.fleetwatch.app.polling;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.streams.lag.Incident;
import io.fleetwatch.testing.LoadedPrometheus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The manual's queries on a real Prometheus, through the live pollers and rules. Each fleet has
 * four replicas and an HPA whose target is 10, and is scraped every 15 s.
 */
class PrometheusPagesTest {
  private static final Instant T0 = Instant.parse("2026-03-02T12:00:00Z");
  private static final int EVENT = 300;
  private static final int END = 1800;

  /** At a second since the event. Those that are ready share the demand, and export it. */
  private record State(int desired, int ready, int updated, double demand) {}

  private static final Map<String, IntFunction<State>> FLEETS =
      Map.of(
          // One pod at a time is replaced, for five minutes each, under a load that is on target.
          "deploying",
              t ->
                  new State(
                      4, t >= 0 && t < 1200 ? 3 : 4, t < 0 ? 4 : Math.min(4, t / 300 + 1), 40),
          "dead", t -> new State(4, 4, 4, t < 0 ? 40 : 80),
          "quick", t -> new State(t < 3 ? 4 : 8, t < 90 ? 4 : 8, t < 3 ? 4 : 8, t < 0 ? 40 : 80),
          "down", t -> new State(4, t < 0 ? 4 : 0, 4, 40));

  private static LoadedPrometheus prometheus;
  private static WatchedFleets watched;
  private static List<FleetSource> sources;

  @BeforeAll
  static void watchEveryFleet() throws IOException {
    prometheus = new LoadedPrometheus(samples());
    Matcher example =
        Pattern.compile("(?s)## Prometheus\n.*?```yaml\nfleets:\n(.*?)```")
            .matcher(Files.readString(Path.of("../docs/reference/fleets.md")));
    assertThat(example.find()).isTrue();
    String entry = example.group(1).replaceAll("url: .*", "url: " + prometheus.url());
    String yaml =
        FLEETS.keySet().stream()
            .map(name -> entry.replace("chat", name))
            .collect(Collectors.joining("", "fleets:\n", ""));
    sources = ConfigFile.parse(yaml).fleets().sources();
    watched = new WatchedFleets(new SimulatedClock(T0.plusSeconds(120)));
    watched.poll(List.of(sources), ofSeconds(30), T0.plusSeconds(END));
  }

  @AfterAll
  static void close() {
    if (prometheus != null) {
      prometheus.close();
    }
  }

  @Test
  void aDeployOpensNoEpisodeAndPagesNobody() {
    assertThat(watched.episodes("llm/deploying")).isEmpty();
    assertThat(watched.incidents("llm/deploying")).isEmpty();
    assertThat(
            watched
                .reports(MetricReport.class)
                .filter(report -> report.getFleet().getResource().equals("llm/deploying"))
                .flatMap(report -> report.getPoints().stream()))
        .extracting(MetricPoint::getSignal, point -> Math.round(point.getValue()))
        .containsOnly(tuple(Signal.LOAD, 10L), tuple(Signal.DEMAND, 40L));
  }

  @ParameterizedTest
  @CsvSource({"llm/dead, DECISION_LAG_OVER_LIMIT", "llm/down, NO_CAPACITY"})
  void aFaultIsOnePage(String fleet, AlertKind kind) {
    assertThat(watched.pages(fleet))
        .extracting(page -> page.worst().getKind(), Incident::endedAt)
        .containsExactly(tuple(kind, null));
  }

  @Test
  void aLagsRangeHoldsTheTruthThoughTheSampleIsOld() {
    assertThat(watched.episodes("llm/quick"))
        .singleElement()
        .satisfies(
            episode ->
                assertThat(3.0)
                    .isBetween(
                        episode.getDecisionLagSeconds() - episode.getUncertaintySeconds(),
                        episode.getDecisionLagSeconds()));
    assertThat(watched.incidents("llm/quick")).isEmpty();
  }

  @Test
  void theHistoryGivesTheSamePages() {
    assertThat(WatchedFleets.pagesInHistory(sources, T0, T0.plusSeconds(END)))
        .extracting(
            page -> page.worst().getLabels().get("resource"), page -> page.worst().getKind())
        .containsExactlyInAnyOrder(
            tuple("llm/dead", AlertKind.DECISION_LAG_OVER_LIMIT),
            tuple("llm/down", AlertKind.NO_CAPACITY));
  }

  /** vLLM is scraped just before each step, and kube-state-metrics just after it. */
  private static String samples() {
    StringBuilder lines = new StringBuilder();
    for (int t = 1; t < END; t += 15) {
      long time = T0.getEpochSecond() + t;
      for (Map.Entry<String, IntFunction<State>> fleet : FLEETS.entrySet()) {
        State state = fleet.getValue().apply(t - EVENT);
        lines.append(
            """
            kube_deployment_spec_replicas{namespace="llm",deployment="%1$s"} %3$d %2$d
            kube_deployment_status_replicas_ready{namespace="llm",deployment="%1$s"} %4$d %2$d
            kube_deployment_status_replicas_updated{namespace="llm",deployment="%1$s"} %5$d %2$d
            kube_deployment_status_replicas{namespace="llm",deployment="%1$s"} %3$d %2$d
            kube_horizontalpodautoscaler_spec_max_replicas{namespace="llm",horizontalpodautoscaler="%1$s"} 12 %2$d
            """
                .formatted(fleet.getKey(), time, state.desired(), state.ready(), state.updated()));
        State served = fleet.getValue().apply(t + 13 - EVENT);
        // A pod that has gone reads as 0, which stands in for a staleness marker.
        for (int pod = 0; served.ready() > 0 && pod < 8; pod++) {
          double waiting = pod < served.ready() ? served.demand() / served.ready() : 0;
          lines.append(
              "vllm:num_requests_waiting{namespace=\"llm\",service=\"%s\",pod=\"%d\"} %s %d\n"
                  .formatted(fleet.getKey(), pod, waiting, time + 13));
        }
      }
    }
    return lines.toString();
  }
}
