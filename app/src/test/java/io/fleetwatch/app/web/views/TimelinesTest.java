package io.fleetwatch.app.web.views;

import static io.fleetwatch.app.web.views.SampleFindings.FLEET;
import static io.fleetwatch.app.web.views.SampleFindings.counts;
import static io.fleetwatch.app.web.views.SampleFindings.point;
import static io.fleetwatch.app.web.views.SampleFindings.poll;
import static io.fleetwatch.app.web.views.SampleFindings.window;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetwatch.app.config.ViewsConfig;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimelinesTest {
  private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
  private static final Instant NOW = START.plus(Duration.ofDays(5));
  private static final Clock CLOCK = Clock.fixed(NOW, ZoneOffset.UTC);
  private static final ViewsConfig CONFIG = new ViewsConfig(Duration.ofDays(7), 1000, 6000);

  private final FleetTimelines timelines =
      new FleetTimelines(CONFIG, CLOCK, fleet -> Optional.empty());

  @Test
  void theLaterReadingOfABucketStandsAndAMissingBucketIsAGap() {
    load(at(900), List.of(point(Signal.LOAD, at(0), 7)));
    load(at(600), List.of(point(Signal.LOAD, at(0), 3), point(Signal.LOAD, at(120), 4)));

    assertThat(steps(fleet().get("load"), "value"))
        .containsExactly("0=7.0", "60=null", "120=4.0", "180=null");
  }

  @Test
  void countsAreNotCarriedAcrossASilenceOrAPollThatLacksThem() {
    polls(null, poll(at(0), 1, 1), poll(at(10), 2, null), poll(at(20), 2, 2), poll(at(1000), 2, 2));

    assertThat(steps(fleet().get("desired"), "value"))
        .containsExactly("0=1.0", "10=2.0", "30=null", "1000=2.0", "1010=null");
    assertThat(steps(fleet().get("current"), "value"))
        .containsExactly("0=1.0", "10=null", "20=2.0", "30=null", "1000=2.0", "1010=null");
  }

  @Test
  void theThresholdDrawnIsTheOneInForceAtTheTime() {
    polls(FleetPolicy.newBuilder().setLoadThreshold(5.0).build(), poll(at(0), 1, 1));
    polls(null, poll(at(10), 1, 1));
    polls(FleetPolicy.newBuilder().setLoadThreshold(8.0).build(), poll(at(20), 1, 1));

    assertThat(steps(fleet().get("load_threshold"), "value"))
        .containsExactly("0=5.0", "20=8.0", "30=null");
  }

  @Test
  void aThresholdStatedLongBeforeTheRangeIsDrawn() {
    polls(FleetPolicy.newBuilder().setLoadThreshold(5.0).build(), poll(at(0), 1, 1));
    polls(null, poll(at(20_000), 1, 1), poll(at(20_010), 1, 1));
    Map<String, String> asked =
        Map.of("fleet", Keys.of(SampleFindings.FLEET), "since", at(19_000).toString());

    JsonNode timeline =
        timelines.answer(new Query(asked.entrySet(), FleetTimelines.PARAMETERS, NOW));

    assertThat(steps(timeline.get("load_threshold"), "value"))
        .containsExactly("20000=5.0", "20020=null");
  }

  @Test
  void thinningKeepsAOneBucketSpike() {
    load(NOW, minutes(5000));

    assertThat(fleet().get("thinned").asBoolean()).isTrue();
    assertThat(steps(fleet().get("load"), "value"))
        .hasSizeLessThanOrEqualTo(1200)
        .contains(1234 * 60 + "=99.0");
  }

  @Test
  void pointsBeyondTheBoundAreDroppedOldestFirstAndSaidToBe() {
    load(NOW, minutes(6030));

    assertThat(fleet().get("since").asText()).isEqualTo("2026-03-01T00:30:00Z");
    assertThat(fleet().get("truncated").asBoolean()).isTrue();
  }

  @Test
  void aRunsMarksAreMergedInEitherOrder() {
    mark(at(60), Run.newBuilder().setRunId("r").setEnd(at(60)).build());
    mark(at(0), Run.newBuilder().setRunId("r").setStart(at(0)).setEnd(at(999)).build());

    JsonNode run = fleet().at("/runs/0");
    assertThat(List.of(run.get("start").asText(), run.get("end").asText()))
        .containsExactly("2026-03-01T00:00:00Z", "2026-03-01T00:01:00Z");
  }

  @Test
  void aStepsRateIsThatOfItsSummedWindowsAndNoTokensIsUnknown() {
    View<TokenWindow> windows =
        new View<>(
            w -> View.Traits.event(Span.lasting(w.getStart(), 60), w.getDeployment()),
            CONFIG.retention(),
            CONFIG.maxItems(),
            CLOCK);
    List.of(
            window("healthy", at(10_800), counts(1000, 0, 0)),
            window("leaky", at(0), counts(0, 1, 0)),
            window("leaky", at(60), counts(99, 0, 0)),
            window("leaky", at(240), counts(0, 0, 50)))
        .forEach(window -> windows.put(Keys.of(window), window, NOW));

    JsonNode answer =
        DeploymentTimeline.answer(
            windows,
            new Query(
                Map.of("deployment", "chat", "limit", "1").entrySet(),
                DeploymentTimeline.PARAMETERS,
                NOW));

    assertThat(answer.get("step_seconds").asInt()).isEqualTo(120);
    assertThat(answer.get("replicas_seen").asInt()).isEqualTo(2);
    assertThat(answer.findValuesAsText("replica")).containsExactly("leaky");
    assertThat(steps(answer.at("/replicas/0/points"), "violation_rate"))
        .containsExactly("0=0.01", "120=null", "240=null", "360=null");
    assertThat(steps(answer.at("/replicas/0/points"), "coverage"))
        .containsExactly("0=1.0", "120=null", "240=0.0", "360=null");
    assertThat(answer.at("/total/counts/clean").asInt()).isEqualTo(1099);
  }

  private static Instant at(long seconds) {
    return START.plusSeconds(seconds);
  }

  private static List<MetricPoint> minutes(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> point(Signal.LOAD, at(60L * i), i == 1234 ? 99 : i % 7))
        .toList();
  }

  private void load(Instant observed, List<MetricPoint> points) {
    timelines.add(
        MetricReport.newBuilder().setFleet(FLEET).setObservedAt(observed).setPoints(points).build(),
        NOW);
  }

  private void polls(FleetPolicy policy, CapacityPoll... polls) {
    timelines.add(
        CapacityReport.newBuilder()
            .setFleet(FLEET)
            .setPolicy(policy)
            .setPolls(List.of(polls))
            .build(),
        NOW);
  }

  private void mark(Instant observed, Run run) {
    timelines.add(
        RunReport.newBuilder()
            .setFleet(FLEET)
            .setObservedAt(observed)
            .setRuns(List.of(run))
            .build(),
        NOW);
  }

  private JsonNode fleet() {
    return timelines.answer(
        new Query(Map.of("fleet", Keys.of(FLEET)).entrySet(), FleetTimelines.PARAMETERS, NOW));
  }

  /** Each point as "seconds from the start=value". */
  private static List<String> steps(JsonNode points, String member) {
    return points
        .valueStream()
        .map(
            point ->
                Duration.between(START, Instant.parse(point.get("time").asText())).toSeconds()
                    + "="
                    + point.get(member))
        .toList();
  }
}
