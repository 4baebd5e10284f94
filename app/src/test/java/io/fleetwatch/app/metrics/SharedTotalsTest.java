package io.fleetwatch.app.metrics;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.simulator.llm.MixedTraffic;
import io.fleetwatch.simulator.llm.SimulatedLlm;
import io.fleetwatch.testing.Ports;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The dashboards' totals, from a real Prometheus, as instances come and go. */
class SharedTotalsTest {
  private static final Role[] ROLES = {Role.TAP, Role.STREAMS, Role.WEB};
  private static final MixedTraffic TRAFFIC = new MixedTraffic(16, 8, 50, 1.0);
  private static final long TOKENS = 16 * 50;
  private static final Set<String> TOTALS =
      Set.of(
          "Tokens seen",
          "Violations",
          "Coverage",
          "Replicas with violations",
          "Episodes",
          "Episodes over the limit");

  @AutoClose private final Prometheus prometheus = new Prometheus();
  @AutoClose private final SimulatedLlm server = new SimulatedLlm("sim", 1, Duration.ofMillis(1));

  @Test
  void twoInstancesAndARestartGiveTheSameTotalsAsOne() throws Exception {
    URI tap = URI.create("http://127.0.0.1:" + Ports.free());
    String yaml =
        "deployments: [{name: chat, tap: {listen: '%s', upstream: '%s'}}]"
            .formatted(tap.getAuthority(), server.uri());
    try (Pipeline first = Pipeline.start(yaml, ROLES)) {
      // A Prometheus younger than the range counts from its first sample, so that must be known.
      TRAFFIC.sendTo(tap);
      first.send(Topics.FLEET_STATUS, fleet(5, 1));
      eventually(() -> assertThat(exported(first, "fleetwatch_tokens_total")).isEqualTo(TOKENS));
      eventually(() -> assertThat(exported(first, "fleetwatch_episodes_total")).isEqualTo(5));
      prometheus.scrape(first.url("/"));

      server.leak(true);
      TRAFFIC.sendTo(tap);
      first.send(Topics.FLEET_STATUS, fleet(8, 3));
      eventually(() -> assertThat(totals()).isEqualTo(expected(first, TOKENS)));
      Map<String, Long> withOne = totals();
      assertThat(withOne.get("Violations")).isPositive();

      try (Pipeline second = first.another(Role.STREAMS, Role.WEB);
          Pipeline restarted = first.restart(ROLES)) {
        prometheus.scrape(second.url("/"), restarted.url("/"));
        assertThat(totals()).isEqualTo(withOne);

        TRAFFIC.sendTo(tap);
        eventually(() -> assertThat(totals()).isEqualTo(expected(second, 2 * TOKENS)));
      }
    }
  }

  private static Map<String, Long> expected(Pipeline pipeline, long tokens) {
    long violations =
        pipeline.all(Topics.VIOLATIONS).stream()
            .mapToLong(batch -> batch.getViolations().size())
            .sum();
    return Map.of(
        "Tokens seen", tokens,
        "Violations", violations,
        "Coverage", 1L,
        "Replicas with violations", 1L,
        "Episodes", 3L,
        "Episodes over the limit", 2L);
  }

  private Map<String, Long> totals() {
    Map<String, Long> totals = new HashMap<>();
    for (Shipped.Query query : Shipped.panelQueries()) {
      if (TOTALS.contains(query.title())) {
        prometheus
            .query(query.expression())
            .forEach(
                sample -> totals.merge(query.title(), sample.at("/value/1").asLong(), Long::sum));
      }
    }
    return totals;
  }

  private static long exported(Pipeline pipeline, String metric) {
    return pipeline
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(metric + "{"))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  private static FleetStatus fleet(long decided, long overLimit) {
    return FleetStatus.newBuilder()
        .setFleet(FleetId.newBuilder().setResource("asg/chat").build())
        .setLimitSeconds(120)
        .setOutcomes(Map.of("decided", decided))
        .setOverLimit(overLimit)
        .build();
  }
}
