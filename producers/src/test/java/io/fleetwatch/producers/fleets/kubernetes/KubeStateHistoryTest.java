package io.fleetwatch.producers.fleets.kubernetes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.producers.fleets.FleetHistory;
import io.fleetwatch.producers.fleets.PollException;
import io.fleetwatch.producers.fleets.prometheus.PrometheusServer;
import io.fleetwatch.producers.fleets.prometheus.SignalQueries;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A real Prometheus, holding series with the names and labels that kube-state-metrics gives. */
class KubeStateHistoryTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final int END = 1200;
  private static final String HPA = "kube_horizontalpodautoscaler_";
  private static final String OF_HPA = "horizontalpodautoscaler=\"chat\"";
  private static final String OF_METRIC =
      OF_HPA + ",metric_name=\"chat\",metric_target_type=\"average\"";

  private final RecordedCluster cluster = new RecordedCluster();

  @AfterEach
  void close() {
    cluster.close();
  }

  @Test
  void loadIsInTermsOfTodaysTargetAndAbsentWhileTheHpaCouldNotReadIt() {
    cluster.show(RecordedCluster.scene("steady"));
    String address = "127.0.0.1:" + Ports.free();
    PrometheusServer server = new PrometheusServer(URI.create("http://" + address), Map.of());
    HpaFleet fleet =
        new HpaFleet("llm", "chat", cluster.settings(new SignalQueries(server, Map.of())));
    List<FleetHistory> histories = new ArrayList<>();

    try (Child prometheus = prometheus(address)) {
      prometheus.until(() -> Http.get(server.url() + "/-/ready").status() == 200);
      new KubernetesSource(List.of(fleet), List.of())
          .history(START, START.plusSeconds(END), histories::add);
    }

    FleetHistory history = histories.get(0);
    Map<Instant, Double> load = new HashMap<>();
    history.metrics().forEach(r -> r.getPoints().forEach(p -> load.put(p.getTime(), p.getValue())));
    assertThat(IntStream.of(150, 450, 750, 1050).mapToObj(t -> load.get(START.plusSeconds(t))))
        .containsExactly(8.0, 8.0, null, 15.0);
    assertThat(
            history.capacity().stream()
                .flatMap(r -> r.getPolls().stream())
                .map(CapacityPoll::getDesired)
                .distinct())
        .containsExactly(2, 4);
    assertThat(history.capacity().get(0).getPolicy())
        .extracting(
            FleetPolicy::getLoadThreshold,
            FleetPolicy::getMaxCapacity,
            FleetPolicy::getLoadCountsDesired)
        .containsExactly(11.0, 6, true);
  }

  @Test
  void withoutPrometheusItSaysWhatToAdd() {
    KubernetesSource source =
        new KubernetesSource(List.of(cluster.show(RecordedCluster.scene("steady"))), List.of());

    assertThatThrownBy(() -> source.history(START, START.plusSeconds(END), history -> {}))
        .isInstanceOf(PollException.class)
        .hasMessageContainingAll("HPA llm/chat", "Add prometheus: {url: URL}");
  }

  private static Child prometheus(String address) {
    IntUnaryOperator count = t -> t < 1100 ? 2 : 4;
    String history =
        series("kube_deployment_spec_replicas", "deployment=\"chat\"", count)
            + series("kube_deployment_status_replicas", "deployment=\"chat\"", count)
            + series("kube_deployment_status_replicas_ready", "deployment=\"chat\"", t -> 2)
            + series(HPA + "spec_max_replicas", OF_HPA, t -> 6)
            + series(HPA + "spec_target_metric", OF_METRIC, t -> t < 300 ? 20 : 10)
            + series(HPA + "status_target_metric", OF_METRIC, t -> t < 300 ? 16 : t < 900 ? 8 : 15)
            + series(
                HPA + "status_condition",
                OF_HPA + ",condition=\"ScalingActive\",status=\"false\"",
                t -> t >= 600 && t < 900 ? 1 : 0)
            + "# EOF\n";
    Path data = Scratch.folder();
    try (Child promtool =
        Child.of(
            Programs.require("promtool"),
            "tsdb",
            "create-blocks-from",
            "openmetrics",
            Scratch.file("history.txt", history),
            data)) {
      assertThat(promtool.awaitExit()).as(promtool.log()).isZero();
    }
    return Child.of(
        Programs.require("prometheus"),
        "--config.file=" + Scratch.file("prometheus.yml", "scrape_configs: []\n"),
        "--storage.tsdb.path=" + data,
        "--web.listen-address=" + address);
  }

  private static String series(String name, String labels, IntUnaryOperator value) {
    return IntStream.iterate(0, t -> t <= END, t -> t + 15)
        .mapToObj(
            t ->
                "%s{namespace=\"llm\",%s} %d %d\n"
                    .formatted(name, labels, value.applyAsInt(t), START.getEpochSecond() + t))
        .collect(joining());
  }
}
