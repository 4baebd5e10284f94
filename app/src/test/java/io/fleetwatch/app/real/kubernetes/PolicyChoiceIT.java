package io.fleetwatch.app.real.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.testing.Cli;
import io.fleetwatch.streams.lag.rules.CountChange;
import io.fleetwatch.streams.replay.DecisionMatch;
import io.fleetwatch.testing.Child;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Patience;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Both ways to choose a policy, on the real HPA controller. The study runs while the bursts play.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PolicyChoiceIT {
  private static final Duration SYNC = Duration.ofSeconds(5);
  private static final int SYNCS = 24;
  private static final int REPLICAS = 4;

  /** Ends well between two syncs, so that the kubelet's timing does not decide what an HPA sees. */
  private static final Duration STARTUP = Duration.ofSeconds(7);

  /** The HPAs that meet the bursts, by name, with their behaviour. */
  private static final Map<String, String> BEHAVIOURS =
      new TreeMap<>(
          Map.of(
              "plain", "null",
              "quick", "{scaleDown: {stabilizationWindowSeconds: 0}}",
              "steady",
                  "{scaleUp: {stabilizationWindowSeconds: 10}, scaleDown: {stabilizationWindowSeconds: 20}}",
              "paced",
                  """
                  {scaleUp: {policies: [{type: Pods, value: 2, periodSeconds: 10}]},
                   scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Percent, value: 30, periodSeconds: 15}]}}""",
              "least",
                  """
                  {scaleUp: {selectPolicy: Min, policies: [{type: Pods, value: 3, periodSeconds: 5}, {type: Percent, value: 50, periodSeconds: 5}]},
                   scaleDown: {stabilizationWindowSeconds: 10, policies: [{type: Pods, value: 4, periodSeconds: 5}]}}""",
              "pods", "{scaleDown: {stabilizationWindowSeconds: 10}}",
              "value", "{scaleDown: {stabilizationWindowSeconds: 15}}"));

  private static final String LOAD_TEST =
      """
      import http from 'k6/http';
      const stages = [{target: 16, duration: '12s'}, {target: 60, duration: '0s'}, {target: 60, duration: '40s'}];
      export const options = {scenarios: {spike: {executor: 'ramping-arrival-rate', startRate: 16, preAllocatedVUs: 160, stages}}};
      export default () => { http.get(__ENV.SERVER); };
      """;

  private static ControlPlane cluster;
  private static final Map<String, BurstyLoad> loads = new TreeMap<>();

  @BeforeAll
  static void begin() {
    cluster = new ControlPlane(SYNC, /* leased= */ false);
    cluster.apply(Workload.NAMESPACE_MANIFEST);
    List<Workload> workloads =
        BEHAVIOURS.keySet().stream().map(name -> new Workload(cluster, name)).toList();
    workloads.forEach(workload -> offer(workload, () -> BurstyLoad.BEFORE));
    cluster.apply(
        workloads.stream()
            .map(w -> w.deployment(REPLICAS, false) + hpa(w))
            .collect(Collectors.joining()));
    for (Workload workload : workloads) {
      eventually(
          () -> {
            assertThat(cluster.kubelet().ready(workload.name())).hasSize(REPLICAS);
            assertThat(workload.readHpa().at("/status/desiredReplicas").asInt())
                .isEqualTo(REPLICAS);
          });
      cluster.kubelet().startAfter(workload.name(), STARTUP);
    }
  }

  /** As late as it can be: a controller that is short of processor time skips syncs. */
  private static void startBurstsOnce() {
    for (String name : BEHAVIOURS.keySet()) {
      BurstyLoad load = loads.computeIfAbsent(name, n -> new BurstyLoad(SYNC, SYNCS, n.hashCode()));
      offer(new Workload(cluster, name), load::read);
    }
  }

  @AfterAll
  static void end() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  @Order(1)
  void aStudyWithK6NeedsNoGlueAndDoesNotCrownTheSlowerCheaperPolicy() throws IOException {
    try (LoadedServer eager = studied("eager", 0);
        LoadedServer tardy = studied("tardy", 20);
        PagedServe serve =
            new PagedServe(
                """
                kubernetes: {kubeconfig: "%s", sync_period: %ds}
                fleets: [{hpa: llm/eager, poll_interval: 3s}, {hpa: llm/tardy, poll_interval: 3s}]
                """
                    .formatted(
                        ControlPlane.kubeconfig(cluster.url(), cluster.grantFleetwatch()),
                        SYNC.toSeconds()),
                "{}")) {
      Map<String, LoadedServer> servers = Map.of("eager", eager, "tardy", tardy);
      for (String name : servers.keySet()) {
        eventually(() -> assertThat(serve.timeline("llm/" + name).findValue("load")).isNotEmpty());
      }
      try (Child one = loadTest(serve, "eager", eager);
          Child other = loadTest(serve, "tardy", tardy)) {
        eventually(() -> assertThat(Math.min(eager.rate(), tardy.rate())).isPositive());
        startBurstsOnce();
        assertThat(one.awaitExit()).as(one.log()).isZero();
        assertThat(other.awaitExit()).as(other.log()).isZero();
      }

      eventually(
          () ->
              assertThat(ranking(serve).findValues("breach_percent"))
                  .hasSize(4)
                  .allMatch(JsonNode::isNumber));
      System.out.println("The study gave " + ranking(serve));
      assertThat(ranking(serve).path("winner").asText()).isEqualTo("eager");
      assertThat(ranking(serve).at("/configs/1/feasible").asBoolean()).isTrue();
      assertThat(ranking(serve).at("/configs/1/cost").asDouble())
          .isLessThan(ranking(serve).at("/configs/0/cost").asDouble());
      servers.forEach(
          (name, server) -> {
            JsonNode trial = serve.list("trials", "llm/" + name).get(0);
            double truth = server.slowPercentSince(Instant.parse(trial.path("onset").asText()));
            System.out.printf(
                "%s breach: found %s, truth %.1f%n", name, trial.path("breach_percent"), truth);
            assertThat(trial.path("breach_source").asText()).isEqualTo("requests");
            assertThat(trial.path("breach_percent").asDouble()).isCloseTo(truth, within(3.0));
          });
    }
  }

  @Test
  @Order(2)
  void theReplayGivesTheControllersDecisions() throws IOException {
    startBurstsOnce();
    int matched = 0;
    int all = 0;
    for (Map.Entry<String, BurstyLoad> entry : loads.entrySet()) {
      Workload workload = new Workload(cluster, entry.getKey());
      BurstyLoad load = entry.getValue();
      await().atMost(Patience.LIMIT.plus(SYNC.multipliedBy(SYNCS))).until(load::isOver);
      int kept = load.syncsKept();
      List<CountChange> real = new ArrayList<>();
      workload.scalings().stream()
          .filter(call -> call.answered().isBefore(load.readTime(kept)))
          .forEach(call -> add(real, call.answered(), call.answer().at("/spec/replicas").asInt()));
      List<CountChange> modelled =
          replay(workload, load).stream()
              .filter(d -> d.time().isBefore(load.periodStart(kept)))
              .toList();
      DecisionMatch match = DecisionMatch.of(real, modelled, SYNC);
      System.out.printf(
          "%s, %d syncs: %s%n  real     %s%n  modelled %s%n",
          workload.name(), kept, match, brief(real), brief(modelled));
      matched += match.matched();
      all += Math.max(real.size(), modelled.size());
    }

    System.out.printf("The replay matched %d of %d decisions%n", matched, all);
    assertThat(all)
        .as("decisions before a busy machine made the HPAs skip a sync")
        .isGreaterThan(30);
    assertThat((double) matched / all).isGreaterThanOrEqualTo(0.95);
  }

  private static List<CountChange> replay(Workload workload, BurstyLoad load) throws IOException {
    Cli replay =
        Cli.run(
            "replay",
            "--json",
            "--policy",
            Scratch.file("hpa.json", workload.readHpa().toString()),
            "--sync-period",
            SYNC.toSeconds() + "s",
            "--provisioning",
            STARTUP.toSeconds() + "s",
            load.recording(REPLICAS));
    assertThat(replay.err()).isEmpty();
    List<CountChange> decisions = new ArrayList<>();
    for (JsonNode decision : Http.parse(replay.out()).at("/replays/0/decisions")) {
      add(
          decisions,
          Instant.parse(decision.path("time").asText()),
          decision.path("desired").asInt());
    }
    return decisions;
  }

  private static void add(List<CountChange> changes, Instant time, int desired) {
    int before = changes.isEmpty() ? REPLICAS : changes.get(changes.size() - 1).desired();
    changes.add(new CountChange(time, time, before, desired, false));
  }

  private static List<String> brief(List<CountChange> changes) {
    return changes.stream()
        .map(c -> c.desired() + "@" + c.time().toEpochMilli() % 1_000_000 / 1000.0)
        .toList();
  }

  private static String hpa(Workload workload) {
    String metric =
        switch (workload.name()) {
          case "pods" -> workload.podsMetric(10);
          case "value" ->
              workload.externalMetric(10).replace("AverageValue, averageValue", "Value, value");
          default -> workload.externalMetric(10);
        };
    return workload.hpa(2, 15, metric, BEHAVIOURS.get(workload.name()).replace("\n", ""));
  }

  /** A target of type Value gets a mean over the ready pods, as a query would give it. */
  private static void offer(Workload workload, DoubleSupplier total) {
    String name = workload.name();
    cluster
        .metrics()
        .follow(
            name,
            name.equals("value")
                ? () -> total.getAsDouble() / Math.max(1, cluster.kubelet().ready(name).size())
                : total);
  }

  private static LoadedServer studied(String name, int windowSeconds) throws IOException {
    LoadedServer server = new LoadedServer(() -> cluster.kubelet().ready(name).size());
    Workload workload = new Workload(cluster, name);
    cluster.metrics().follow(name, server::rate);
    String behavior = "{scaleUp: {stabilizationWindowSeconds: %d}}".formatted(windowSeconds);
    cluster.apply(
        workload.deployment(2, false) + workload.hpa(2, 6, workload.externalMetric(10), behavior));
    return server;
  }

  /** All that a user types: no marks, no tallies and no conversion. */
  private static Child loadTest(PagedServe serve, String name, LoadedServer server) {
    Path results = Scratch.folder().resolve("results.csv");
    return Cli.spawn(
        "runs",
        "exec",
        "--url",
        serve.url(""),
        "--resource",
        "llm/" + name,
        "--study",
        "windows",
        "--config",
        name,
        "--slo",
        "1s",
        "--results",
        results,
        "--",
        Programs.require("k6"),
        "run",
        "--no-usage-report",
        "--quiet",
        "--address",
        "127.0.0.1:" + Ports.free(),
        "--env",
        "SERVER=" + server.url(),
        "--out",
        "csv=" + results,
        Scratch.file("spike.js", LOAD_TEST));
  }

  private static JsonNode ranking(PagedServe serve) {
    return Http.get(serve.url("/api/v1/rankings")).json().at("/items/0");
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Patience.LIMIT)
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }
}
