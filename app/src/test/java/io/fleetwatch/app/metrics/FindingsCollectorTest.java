package io.fleetwatch.app.metrics;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.config.Endpoints;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.streams.plumbing.Rejection;
import io.fleetwatch.testing.Ports;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FindingsCollectorTest {
  @AutoClose private static final Pipeline PIPELINE = Pipeline.start("", Role.WEB);

  @Test
  void aReplicasLiveTotalsHaveBoundedLabelsAndGoWithItsTombstone() throws Exception {
    TokenCounts counts =
        TokenCounts.newBuilder()
            .setClean(100)
            .setSampled(50)
            .setSampledJudged(20)
            .setSampledUnreported(9)
            .setViolations(Map.of("greedy", 7L))
            .setUnverifiable(Map.of("unknown_field:foo", 2L, "unknown_field:bar", 5L))
            .build();
    TokenTotal total =
        TokenTotal.newBuilder()
            .setDeployment("a \"b\"\n")
            .setCounts(counts)
            .setImported(
                TokenCounts.newBuilder().setClean(10).setViolations(Map.of("greedy", 4L)).build())
            .setLastSeen(Instant.now())
            .build();
    PIPELINE.send(Topics.TOKEN_TOTALS, total);

    String replica = "deployment=\"a \\\"b\\\"\\n\"";
    eventually(
        () ->
            assertThat(lines(replica))
                .contains(
                    "fleetwatch_tokens_total{"
                        + replica
                        + ",model=\"\",replica=\"\",verdict=\"clean\"} 90.0",
                    "fleetwatch_tokens_total{"
                        + replica
                        + ",model=\"\",replica=\"\",verdict=\"sampled_unreported\"} 9.0",
                    "fleetwatch_judged_tokens_total{" + replica + ",model=\"\",replica=\"\"} 113.0",
                    "fleetwatch_violations_total{"
                        + replica
                        + ",kind=\"greedy\",model=\"\",replica=\"\"} 3.0",
                    "fleetwatch_violations_total{"
                        + replica
                        + ",kind=\"top_k\",model=\"\",replica=\"\"} 0.0",
                    "fleetwatch_unverifiable_tokens_total{"
                        + replica
                        + ",model=\"\",reason=\"unknown_field\",replica=\"\"} 7.0"));

    Cluster cluster = PIPELINE.cluster();
    try (var producer =
        new KafkaProducer<>(
            Map.<String, Object>copyOf(cluster.endpoints().kafka()),
            new StringSerializer(),
            new StringSerializer())) {
      producer
          .send(
              new ProducerRecord<>(
                  cluster.wire().name(Topics.TOKEN_TOTALS), Topics.TOKEN_TOTALS.keyOf(total), null))
          .get();
    }
    eventually(() -> assertThat(lines(replica)).isEmpty());
  }

  @Test
  void anUnknownCountIsAbsentAndAnImportIsLeftOut() {
    PIPELINE.send(Topics.FLEET_STATUS, status("import-1", 40));
    PIPELINE.send(Topics.FLEET_STATUS, status("live", 2));

    // Read afresh, so that both records have surely been seen.
    try (Pipeline other = PIPELINE.another(Role.WEB)) {
      assertThat(other.get("/metrics").body())
          .contains(
              "fleetwatch_fleet_desired_instances{account=\"\",region=\"\",resource=\"asg/chat\"} 2.0")
          .doesNotContain("fleetwatch_fleet_current_instances", "fleetwatch_last_episode");
    }
  }

  @Test
  void nothingIsZeroBeforeTheTotalsHaveBeenRead() {
    String nowhere = "127.0.0.1:" + Ports.free();
    Cluster away =
        new Cluster(PIPELINE.cluster().config(), Endpoints.of(nowhere, "http://" + nowhere));
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (FindingsCollector findings = new FindingsCollector(away, meters, Clock.systemUTC())) {
      assertThat(findings.caughtUp()).isFalse();
      assertThat(meters.scrape())
          .contains("fleetwatch_findings_caught_up 0.0")
          .doesNotContain("fleetwatch_dead_letters_total", "fleetwatch_firing_alerts");
    }
    assertThat(lines("fleetwatch_dead_letters_total{"))
        .hasSize(Topics.INPUTS.size() * Rejection.Reason.values().length)
        .allMatch(line -> line.endsWith(" 0.0"));
  }

  @Test
  void lagIsSeenThoughNoTopologyHasEverRun() {
    CapacityReport report =
        CapacityReport.newBuilder()
            .setFleet(FleetId.newBuilder().setResource("asg/chat").build())
            .build();
    PIPELINE.send(Topics.CAPACITY, report);
    PIPELINE.send(Topics.CAPACITY, report);

    SimpleMeterRegistry meters = new SimpleMeterRegistry();
    String topic = PIPELINE.cluster().wire().name(Topics.CAPACITY);
    try (var unused = new ConsumerLag(PIPELINE.cluster(), meters)) {
      eventually(
          () ->
              assertThat(meters.find("fleetwatch.consumer.lag").tag("topic", topic).gauges())
                  .extracting(gauge -> gauge.value())
                  .containsExactly(2.0));
    }
  }

  private static FleetStatus status(String namespace, int desired) {
    return FleetStatus.newBuilder()
        .setFleet(FleetId.newBuilder().setNamespace(namespace).setResource("asg/chat").build())
        .setLastPoll(CapacityPoll.newBuilder().setTime(Instant.now()).setDesired(desired).build())
        .setLimitSeconds(120)
        .build();
  }

  private static List<String> lines(String with) {
    return PIPELINE.get("/metrics").body().lines().filter(line -> line.contains(with)).toList();
  }
}
