package io.fleetwatch.producers.fleets.aws;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.Platform;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.aws.LoopbackAws.Reply;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Curve;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CloudWatchPollingTest {
  private static final Instant T0 = Instant.parse("2026-03-02T12:00:00Z");
  private static final Policy POLICY = new Policy("track", "InvocationsPerInstance", 60, 3, 100);
  private static final String CHAT = "endpoint/chat/variant/AllTraffic";

  private final Stage stage = new Stage(T0);

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void aResourceIdIsEnough() {
    stage.fleets.add(fleet("chat", POLICY, bucket -> 42));
    stage.start(CHAT);

    stage.pollers.pollDue();

    assertThat(stage.sink.last(Topics.CAPACITY).getPolicy())
        .isEqualTo(
            FleetPolicy.newBuilder()
                .setName("track")
                .setLoadMetric("InvocationsPerInstance (Average, 60 s)")
                .setLoadThreshold(100.0)
                .setAlarmEvaluationSeconds(180)
                .setAlarmPeriodSeconds(60)
                .setCooldownSeconds(300)
                .setPlatform(Platform.SAGEMAKER)
                .setMinCapacity(1)
                .setMaxCapacity(8)
                .build());
    assertThat(stage.sink.points()).extracting(MetricPoint::getTime).isEqualTo(minutes(-11, 0));
    assertThat(stage.sink.last(Topics.METRICS).getCompleteThrough()).isEqualTo(minute(-11));
  }

  @Test
  void publishesOnlyLateAndRevisedPoints() {
    Map<Instant, Double> values = new ConcurrentHashMap<>(Map.of(minute(-5), 1.0, minute(-1), 2.0));
    stage.fleets.add(fleet("chat", POLICY, bucket -> values.getOrDefault(bucket, Double.NaN)));
    stage.start(CHAT);
    stage.pollers.pollDue();
    values.putAll(Map.of(minute(-9), 3.0, minute(-1), 4.0, minute(1), 5.0));

    stage.pollAfter(ofMinutes(1).plusSeconds(20));

    assertThat(stage.sink.last(Topics.METRICS).getPoints())
        .extracting(MetricPoint::getTime, MetricPoint::getValue)
        .containsExactly(tuple(minute(-9), 3.0), tuple(minute(-1), 4.0));
  }

  @Test
  void aRestartBackfillsOverSeveralPagesAndDuplicatesNothing() {
    stage.fleets.add(fleet("chat", POLICY, bucket -> 42));
    stage.start(CHAT);
    stage.pollers.pollDue();
    stage.clock.advance(ofHours(4).plusSeconds(17));

    stage.start(CHAT);
    stage.pollers.pollDue();

    assertThat(stage.sink.points()).extracting(MetricPoint::getTime).isEqualTo(minutes(-11, 240));
    assertThat(stage.calls("GetMetricData")).hasSize(1 + 3);
  }

  @Test
  void aBackfillOfFineBucketsStartsWithinTheirRetention() {
    stage.fleets.add(fleet("chat", new Policy("fine", "Concurrent", 10, 3, 8), bucket -> 1));
    stage.start(CHAT);
    stage.pollers.pollDue();

    stage.pollAfter(ofHours(5));

    assertThat(Instant.parse(stage.calls("GetMetricData").get(1).text("StartTime")))
        .isBetween(T0.plus(ofHours(2)), T0.plus(ofMinutes(130)));
  }

  @Test
  void fleetsShareACallAndEachMetricIsBilled() {
    Stream.of("a", "b", "c")
        .forEach(name -> stage.fleets.add(fleet(name, POLICY, bucket -> name.charAt(0))));
    stage.start(named("a", "b", "c"));

    stage.pollFor(ofMinutes(1));

    assertThat(stage.calls("GetMetricData")).hasSize(2);
    assertThat(stage.meters.get("fleetwatch.cloudwatch.billed.metrics").counter().count())
        .isEqualTo(6);
    assertThat(stage.sink.all(Topics.METRICS))
        .hasSize(6)
        .allSatisfy(
            report ->
                assertThat(report.getPoints())
                    .extracting(MetricPoint::getValue)
                    .containsOnly(
                        (double) report.getFleet().getResource().charAt("endpoint/".length())));
  }

  @Test
  void aQueryThatSpoilsTheCallCostsOnlyItsFleet() {
    Stream.of("a", "spoilt", "c")
        .forEach(name -> stage.fleets.add(fleet(name, POLICY, bucket -> 1)));
    stage.answers.put(
        "GetMetricData",
        call ->
            call.body().contains("spoilt")
                ? call.error(400, "ValidationError", "Bad dimension")
                : stage.simulated.apply(call));
    stage.start(named("a", "spoilt", "c"));

    stage.pollers.pollDue();

    assertThat(stage.sink.all(Topics.METRICS))
        .extracting(report -> report.getFleet().getResource())
        .containsExactlyInAnyOrder(
            "endpoint/a/variant/AllTraffic", "endpoint/c/variant/AllTraffic");
  }

  @Test
  void aResultThatFailedMovesNoMarkAndIsReadAgain() {
    stage.fleets.add(fleet("chat", POLICY, bucket -> 42));
    stage.start(CHAT);
    stage.pollers.pollDue();
    stage.answers.put(
        "GetMetricData",
        call ->
            call.xml(
                "<MetricDataResults><member><Id>m0</Id><StatusCode>InternalError</StatusCode></member></MetricDataResults>"));

    stage.pollAfter(ofMinutes(20));

    assertThat(stage.sink.last(Topics.METRICS).getCompleteThrough()).isEqualTo(minute(-11));
    assertThat(stage.failures("metrics", "other")).isEqualTo(1);
    stage.answers.clear();
    stage.pollAfter(ofMinutes(5));
    assertThat(stage.sink.points()).extracting(MetricPoint::getTime).isEqualTo(minutes(-11, 25));
  }

  @Test
  void metricMathIsAskedAsTheAlarmHasItAndWaitsForItsSums() {
    stage.fleets.add(fleet("chat", POLICY, bucket -> 42));
    stage.answers.put("DescribeAlarms", CloudWatchPollingTest::backlogPerInstanceAlarm);
    stage.answers.put(
        "GetMetricData",
        call ->
            call.xml(
                """
                <MetricDataResults><member><Id>e1</Id><StatusCode>Complete</StatusCode>
                <Timestamps><member>2026-03-02T11:57:00Z</member><member>2026-03-02T11:58:00Z</member></Timestamps>
                <Values><member>96.85</member><member>12.5</member></Values></member></MetricDataResults>
                """));
    stage.start(CHAT);

    stage.pollers.pollDue();

    Call asked = stage.calls("GetMetricData").get(0);
    assertThat(asked.text("MetricDataQueries.member.1.Expression")).isEqualTo("m1 / m2");
    assertThat(asked.text("MetricDataQueries.member.3.Id")).isEqualTo("m2");
    assertThat(stage.sink.points())
        .containsExactly(new MetricPoint(Signal.LOAD, minute(-3), 60, 96.85));
    assertThat(stage.meters.get("fleetwatch.cloudwatch.billed.metrics").counter().count())
        .isEqualTo(2);
  }

  @Test
  void aNewPolicysSignalIsNeverHeldToTheOldThreshold() {
    Map<String, Curve> metrics = Map.of("Old", bucket -> 1, "New", bucket -> 5000);
    stage.fleets.add(
        new SimulatedFleet("chat", new Policy("old", "Old", 60, 3, 2), metrics, List.of()));
    stage.start(CHAT);
    stage.pollers.pollDue();
    stage.fleets.set(
        0, new SimulatedFleet("chat", new Policy("new", "New", 60, 3, 9000), metrics, List.of()));

    stage.pollFor(ofMinutes(3));

    assertThat(stage.sink.points()).extracting(MetricPoint::getTime).isEqualTo(minutes(-11, 3));
    assertThat(stage.sink.points())
        .allSatisfy(
            p -> assertThat(p.getValue()).isEqualTo(p.getTime().isBefore(minute(1)) ? 1 : 5000));
  }

  @Test
  void aRestartSoonAfterANewPolicyLeavesTheOldSignalsTimeAlone() {
    stage.fleets.add(scalingOn("Old"));
    stage.start(CHAT);
    stage.pollers.pollDue();
    stage.fleets.set(0, scalingOn("New"));
    stage.pollFor(ofMinutes(2));

    stage.start(CHAT);
    stage.pollAfter(ofMinutes(1));

    assertThat(stage.sink.points()).extracting(MetricPoint::getTime).isEqualTo(minutes(-11, 3));
  }

  @Test
  void aFleetFoundAgainWithANewPolicyLeavesTheOldSignalsTimeAlone() {
    stage.fleets.add(scalingOn("Old"));
    stage.start(stage.variants("chat", Map.of()));
    stage.pollers.pollDue();
    stage.fleets.clear();
    stage.pollAfter(ofMinutes(5));
    stage.fleets.add(scalingOn("New"));

    stage.pollAfter(ofMinutes(5));
    stage.pollAfter(ofMinutes(1));

    assertThat(stage.sink.points())
        .filteredOn(point -> point.getValue() == 5000)
        .extracting(MetricPoint::getTime)
        .containsExactly(minute(10));
  }

  @Test
  void latencyIsReadInSecondsOnceARunSetsAnSlo() {
    stage.fleets.add(
        new SimulatedFleet("chat", POLICY, Map.of("ModelLatency", bucket -> 2_500_000), List.of()));
    stage.start(CHAT);
    stage.pollers.pollDue();
    assertThat(stage.sink.points()).isEmpty();
    FleetId chat = stage.sink.last(Topics.CAPACITY).getFleet();
    Run run = Run.newBuilder().setRunId("r").setStart(T0).setSloSeconds(2.0).build();

    stage.pollers.recall(
        RunReport.newBuilder().setFleet(chat).setObservedAt(T0).setRuns(List.of(run)).build());
    stage.pollAfter(ofMinutes(1));

    assertThat(stage.sink.points()).contains(new MetricPoint(Signal.LATENCY, T0, 60, 2.5));
  }

  @Test
  void aRunDeclaredAfterwardsHasItsLatencyReadOnceFromItsStart() {
    stage.fleets.add(
        new SimulatedFleet("chat", POLICY, Map.of("ModelLatency", bucket -> 2_500_000), List.of()));
    stage.start(CHAT);
    stage.pollers.pollDue();
    stage.pollAfter(ofMinutes(60));
    FleetId chat = stage.sink.last(Topics.CAPACITY).getFleet();
    Run run =
        Run.newBuilder()
            .setRunId("r")
            .setStart(minute(5))
            .setEnd(minute(55))
            .setSloSeconds(2.0)
            .build();
    stage.pollers.recall(new RunReport(chat, minute(60), List.of(run), null));
    stage.sink.down = true;
    stage.pollAfter(ofMinutes(1));
    stage.sink.down = false;

    stage.pollAfter(ofMinutes(1));
    stage.pollAfter(ofMinutes(1));

    assertThat(stage.sink.points()).extracting(MetricPoint::getTime).isEqualTo(minutes(5, 63));
  }

  private static Reply backlogPerInstanceAlarm(Call call) {
    return call.xml(
        """
        <MetricAlarms><member><AlarmName>%s</AlarmName><EvaluationPeriods>3</EvaluationPeriods>
        <Threshold>50</Threshold><ComparisonOperator>GreaterThanThreshold</ComparisonOperator><Metrics>
        <member><Id>e1</Id><Expression>m1 / m2</Expression><ReturnData>true</ReturnData></member>%s%s
        </Metrics></member></MetricAlarms>
        """
            .formatted(
                call.text("AlarmNames.member.1"),
                input("m1", "Backlog"),
                input("m2", "Instances")));
  }

  private static String input(String id, String metric) {
    return """
    <member><Id>%s</Id><ReturnData>false</ReturnData><MetricStat><Period>60</Period><Stat>Sum</Stat>
    <Metric><Namespace>Queue</Namespace><MetricName>%s</MetricName></Metric></MetricStat></member>
    """
        .formatted(id, metric);
  }

  private static SimulatedFleet fleet(String name, Policy policy, Curve load) {
    return new SimulatedFleet(name, policy, Map.of(policy.metric(), load), List.of());
  }

  private static SimulatedFleet scalingOn(String metric) {
    Map<String, Curve> metrics = Map.of("Old", bucket -> 1, "New", bucket -> 5000);
    return new SimulatedFleet("chat", new Policy(metric, metric, 60, 3, 2), metrics, List.of());
  }

  private static String[] named(String... endpoints) {
    return Stream.of(endpoints)
        .map(name -> "endpoint/" + name + "/variant/AllTraffic")
        .toArray(String[]::new);
  }

  private static Instant minute(int minute) {
    return T0.plus(ofMinutes(minute));
  }

  private static List<Instant> minutes(int from, int until) {
    return Stream.iterate(from, m -> m < until, m -> m + 1)
        .map(CloudWatchPollingTest::minute)
        .toList();
  }
}
