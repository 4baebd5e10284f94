package io.fleetwatch.app.polling;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.app.demo.FleetStory;
import io.fleetwatch.app.service.Role;
import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsClients;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertState;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import io.fleetwatch.testing.AwsStage;
import io.fleetwatch.testing.Moto;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;

/**
 * The whole path in real time: the service's pollers read moto, and our stand-in for what moto
 * lacks, and findings come out of the lag topology.
 */
class LivePollingTest {
  private static final String REGION = "us-east-1";
  private static final Policy POLICY = new Policy("track", "InvocationsPerInstance", 1, 3, 100);
  private static final String SCALES = "endpoint/scales/variant/AllTraffic";
  private static final String NEVER = "endpoint/never/variant/AllTraffic";

  private static AwsClients moto;
  private static AwsStage stage;
  private static Pipeline pipeline;
  private static List<Change> earlierExperiments;

  @BeforeAll
  static void start() {
    moto = new AwsClients(AwsAccess.standIn(REGION, Moto.endpoint()));
    Moto.createEndpoint(REGION, "scales", "llm");
    Moto.createEndpoint(REGION, "never", "llm");
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    earlierExperiments =
        Stream.iterate(1, i -> i <= 49, i -> i + 1)
            .map(
                i ->
                    new Change(
                        now.minusSeconds(600L * i),
                        i % 2 == 1 ? 1 : 3,
                        now.minusSeconds(600L * i - 90)))
            .toList();
    stage = new AwsStage(now);
    stage.clock.follow(Clock.systemUTC());
    stage.fleets.add(new SimulatedFleet("scales", POLICY, Map.of(), earlierExperiments));
    stage.fleets.add(new SimulatedFleet("never", POLICY, Map.of(), List.of()));
    stage.fallback = Moto::forward;
    // moto makes no alarms for SageMaker's policies, and keeps neither history.
    Stream.of(
            "DescribeScalingPolicies",
            "DescribeAlarms",
            "DescribeScalingActivities",
            "DescribeAlarmHistory")
        .forEach(action -> stage.answers.put(action, stage.simulated));
    pipeline =
        Pipeline.start(
            stage.yaml(
                """
                fleets:
                  - {resource: %s, poll_interval: 1s, metric_interval: 2s, metric_lateness: 30s}
                  - {resource: %s, poll_interval: 1s, metric_interval: 2s, metric_lateness: 30s, max_decision_lag: 5s}
                """
                    .formatted(SCALES, NEVER)),
            Role.POLL,
            Role.STREAMS);
    eventually(() -> assertThat(pipeline.latest(Topics.FLEET_STATUS)).hasSize(2));
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable started : new AutoCloseable[] {pipeline, stage, moto}) {
      if (started != null) {
        started.close();
      }
    }
  }

  @Test
  void ofFiftyActivitiesOnlyTheRunsIsTaggedAndTimed() {
    Instant spike = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    Run run =
        Run.newBuilder()
            .setRunId("trial-1")
            .setStart(spike.minusSeconds(1))
            .setSpike(spike)
            .build();
    FleetId fleet = pipeline.services().config().fleets().ids().get(0);
    pipeline.send(
        Topics.RUNS,
        RunReport.newBuilder().setFleet(fleet).setObservedAt(spike).setRuns(List.of(run)).build());
    Instant asked = spike.plusMillis(1250);
    List<Change> all = new ArrayList<>(earlierExperiments);
    all.add(new Change(asked, 3, asked));
    stage.fleets.set(0, new SimulatedFleet("scales", POLICY, Map.of(), all));
    eventually(() -> assertThat(Instant.now()).isAfter(asked));

    moto.sageMaker()
        .updateEndpointWeightsAndCapacities(
            r ->
                r.endpointName("scales")
                    .desiredWeightsAndCapacities(
                        v ->
                            v.variantName("AllTraffic").desiredInstanceCount(3).desiredWeight(1f)));

    eventually(
        () -> {
          assertThat(activities(pipeline).map(Activity::getActivityId).distinct()).hasSize(50);
          assertThat(activities(pipeline).filter(activity -> activity.getRunId() != null))
              .extracting(Activity::getRunId, Activity::getTime)
              .containsExactly(tuple("trial-1", asked));
          assertThat(episodes(SCALES))
              .extracting(
                  Episode::getRunId,
                  Episode::getOutcome,
                  Episode::getBaseline,
                  Episode::getDecisionLagSeconds,
                  Episode::getPollOnly)
              .containsExactly(tuple("trial-1", Outcome.DECIDED, 1, 1.25, false));
        });
  }

  @Test
  void aPolicyThatNeverScalesRaisesAnAlertWithNothingToPromptIt() {
    Instant onset = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    for (int second = 0; second < 60; second++) {
      overload("never", onset.plusSeconds(second));
    }

    eventually(
        () ->
            assertThat(fired(NEVER))
                .first()
                .extracting(Alert::getSummary)
                .asString()
                .contains(NEVER));

    assertThat(episodes(NEVER))
        .extracting(Episode::getOnset, Episode::getDecisionLagSeconds, Episode::getOverLimit)
        .containsExactly(tuple(onset, null, true));
  }

  @Test
  void aServiceThatRestartsPublishesNothingTwice() {
    stage.fleets.add(new SimulatedFleet("restarts", POLICY, Map.of(), earlierExperiments));
    Moto.createEndpoint(REGION, "restarts", "llm");
    overload("restarts", Instant.now().minusSeconds(5));
    Pipeline first =
        Pipeline.start(
            stage.yaml("fleets: [{resource: endpoint/restarts/variant/AllTraffic}]"), Role.POLL);
    eventually(() -> assertThat(activities(first)).hasSize(49));
    eventually(() -> assertThat(points(first)).hasSize(1));
    first.close();
    Instant restarted = Instant.now();

    try (Pipeline second = first.another(Role.POLL)) {
      eventually(
          () -> {
            assertThat(second.all(Topics.ACTIVITIES))
                .anyMatch(r -> r.getObservedAt().isAfter(restarted));
            assertThat(second.all(Topics.METRICS))
                .anyMatch(r -> r.getObservedAt().isAfter(restarted));
          });

      assertThat(activities(second)).hasSize(49);
      assertThat(points(second)).hasSize(1);
    }
  }

  @Test
  void theDemosFleetsGiveTheirKnownLags() {
    FleetStory story = FleetStory.play(pipeline.services());
    try (story) {
      eventually(
          () -> {
            assertThat(
                    Stream.of(FleetStory.FAST, FleetStory.SLOW, FleetStory.STUCK)
                        .flatMap(r -> episodes(r).stream()))
                .extracting(
                    Episode::getDecisionLagSeconds,
                    Episode::getAvailabilityLagSeconds,
                    Episode::getOverLimit)
                .containsExactly(
                    tuple(5.0, 66.0, false), tuple(167.0, 451.0, true), tuple(null, null, true));
            assertThat(fired(FleetStory.STUCK)).isNotEmpty();
            assertThat(fired(FleetStory.FAST)).isEmpty();
            assertThat(fired(FleetStory.STARVED)).isNotEmpty();
          });
    }
  }

  @Test
  void theServiceFollowsADeploymentsCaptureBlock() {
    Instant now = Instant.now();
    String folder =
        DateTimeFormatter.ofPattern("uuuu/MM/dd/HH").withZone(ZoneOffset.UTC).format(now);
    String line =
        """
        {"captureData":{"endpointInput":{"data":"{\\"prompt\\":\\"Hi\\"}","encoding":"JSON"},\
        "endpointOutput":{"data":"{\\"choices\\":[{\\"index\\":0,\\"text\\":\\"a\\"}]}","encoding":"JSON"}},\
        "eventMetadata":{"eventId":"served","inferenceTime":"%s"},"eventVersion":"0"}
        """
            .formatted(now);
    moto.s3().createBucket(r -> r.bucket("captured"));
    moto.s3()
        .putObject(
            r -> r.bucket("captured").key("dump/chat/A/" + folder + "/00-00-000.jsonl"),
            RequestBody.fromString(line));
    String yaml =
        AwsStage.awsBlock(Moto.endpoint())
            + "deployments: [{name: chat, engine: vllm, capture: {uri: 's3://captured/dump'}}]";

    try (Pipeline following = Pipeline.start(yaml, Role.POLL)) {
      eventually(
          () ->
              assertThat(following.all(Topics.TOKENS))
                  .singleElement()
                  .extracting(
                      TokenBatch::getExchangeId, TokenBatch::getDeployment, TokenBatch::getOrigin)
                  .containsExactly("served", "chat", Origin.CAPTURE));
    }
  }

  private static void overload(String endpoint, Instant time) {
    moto.cloudWatch()
        .putMetricData(
            r ->
                r.namespace("AWS/SageMaker")
                    .metricData(
                        d ->
                            d.metricName(POLICY.metric())
                                .dimensions(
                                    Dimension.builder()
                                        .name("EndpointName")
                                        .value(endpoint)
                                        .build(),
                                    Dimension.builder()
                                        .name("VariantName")
                                        .value("AllTraffic")
                                        .build())
                                .timestamp(time)
                                .value(400.0)));
  }

  private static Stream<Activity> activities(Pipeline of) {
    return of.all(Topics.ACTIVITIES).stream()
        .filter(report -> !report.getFleet().getResource().startsWith("endpoint/chat-"))
        .flatMap(report -> report.getActivities().stream());
  }

  private static Stream<MetricPoint> points(Pipeline of) {
    return of.all(Topics.METRICS).stream().flatMap(report -> report.getPoints().stream());
  }

  private static List<Episode> episodes(String resource) {
    return pipeline.latest(Topics.EPISODES).stream()
        .filter(e -> e.getFleet().getResource().equals(resource))
        .toList();
  }

  private static List<Alert> fired(String resource) {
    return pipeline.all(Topics.ALERTS).stream()
        .filter(
            alert ->
                alert.getState() == AlertState.FIRING && alert.getLabels().containsValue(resource))
        .toList();
  }
}
