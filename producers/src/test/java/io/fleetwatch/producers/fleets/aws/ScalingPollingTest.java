package io.fleetwatch.producers.fleets.aws;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.Stage;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import io.fleetwatch.testing.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Counts and activities, and what happens to them when AWS or Kafka misbehaves. */
class ScalingPollingTest {
  private static final Instant T0 = Instant.parse("2026-03-02T12:00:00Z");
  private static final String RESOURCE = "endpoint/chat/variant/AllTraffic";

  /** More fleets than a region has threads for one feed. */
  private static final int MANY = 20;

  private final Stage stage = new Stage(T0);
  private final AwsDiscovery byTag = stage.variants("*", Map.of("team", "llm"));

  @AfterEach
  void close() {
    stage.close();
  }

  @Test
  void anActivityIsPublishedOncePerStatusHoweverLongItTakes() {
    stage.fleets.add(
        fleet("chat", List.of(new Change(T0.plusSeconds(5), 3, T0.plus(ofMinutes(50))))));
    stage.start(RESOURCE);

    IntStream.range(0, 3).forEach(i -> stage.pollAfter(ofMinutes(10)));
    stage.start(RESOURCE);
    IntStream.range(0, 5).forEach(i -> stage.pollAfter(ofMinutes(10)));

    assertThat(stage.sink.activities())
        .extracting(Activity::getTime, Activity::getDesired, Activity::getStatus)
        .containsExactly(
            tuple(T0.plusSeconds(5), 3, ActivityStatus.IN_PROGRESS),
            tuple(T0.plusSeconds(5), 3, ActivityStatus.SUCCESSFUL));
    assertThat(
            stage.sink.all(Topics.ACTIVITIES).stream()
                .flatMap(r -> r.getAlarmTransitions().stream()))
        .extracting(AlarmTransition::getTime, AlarmTransition::getFiring)
        .containsExactly(tuple(T0.plusSeconds(4), true), tuple(T0.plus(ofMinutes(50)), false));
  }

  @Test
  void aLongHistoryIsPagedOnlyAsFarAsIsNew() {
    List<Change> everyFiveMinutes =
        IntStream.rangeClosed(1, 400)
            .mapToObj(i -> T0.minus(ofMinutes(5L * i)))
            .map(time -> new Change(time, 2, time))
            .toList();
    stage.fleets.add(fleet("chat", everyFiveMinutes));
    stage.start(RESOURCE);

    stage.pollers.pollDue();
    stage.pollAfter(ofSeconds(30));

    assertThat(stage.sink.activities()).hasSize(24 * 12).doesNotHaveDuplicates();
    assertThat(stage.calls("DescribeScalingActivities")).hasSize(6 + 2);
    assertThat(stage.sink.all(Topics.ACTIVITIES))
        .filteredOn(report -> !report.getActivities().isEmpty())
        .extracting(report -> report.getCompleteThrough())
        .containsExactly(null, null, T0.minusSeconds(60));
  }

  @Test
  void aChangeOfCountHasItsActivityReadAtOnce() {
    stage.fleets.add(fleet("chat", List.of(new Change(T0.plusSeconds(5), 3, T0.plusSeconds(90)))));
    stage.start(RESOURCE);

    stage.pollFor(Stage.STEP);

    assertThat(stage.sink.activities()).hasSize(1);
  }

  @Test
  void throttlingBacksOffAndShowsAsStaleness() {
    stage.fleets.add(fleet("chat", List.of()));
    stage.start(RESOURCE);
    stage.pollers.pollDue();
    stage.answers.put(
        "DescribeEndpoint", call -> call.error(400, "ThrottlingException", "Rate exceeded"));

    stage.pollFor(ofSeconds(70));

    // Seven polls were due. The pauses are 16-20 s, 32-40 s and 48-60 s.
    assertThat(stage.failures("capacity", "throttled")).isBetween(2.0, 3.0);
    assertThat(stage.staleness("capacity", RESOURCE)).isEqualTo(70);
    assertThat(stage.staleness("activities", RESOURCE)).isEqualTo(10);
    stage.answers.clear();
    stage.pollAfter(ofMinutes(2));
    stage.pollAfter(Stage.STEP);
    assertThat(stage.sink.polls()).hasSize(3);
    assertThat(stage.staleness("capacity", RESOURCE)).isZero();
  }

  @Test
  void aRoleIsAssumedAgainWhenItsCredentialsExpireEarly() {
    stage.fleets.add(fleet("chat", List.of()));
    AtomicInteger session = new AtomicInteger(1);
    stage.answers.put(
        "AssumeRole",
        call ->
            call.xml(
                """
                <Credentials><AccessKeyId>made-up</AccessKeyId><SecretAccessKey>made-up</SecretAccessKey>
                <SessionToken>session-%s</SessionToken><Expiration>%s</Expiration></Credentials>
                """
                    .formatted(session.get(), Instant.now().plus(ofHours(1)))));
    stage.fallback =
        call ->
            ("session-" + session.get()).equals(call.headers().get("X-Amz-Security-Token"))
                ? stage.simulated.apply(call)
                : call.error(400, "ExpiredTokenException", "The security token is expired");
    stage.start(
        stage.fleet(
            RESOURCE,
            stage.access().withRole("arn:aws:iam::111122223333:role/watch", "xyz"),
            AwsSource.USUAL));
    stage.pollers.pollDue();
    session.incrementAndGet();

    stage.pollFor(ofSeconds(30));

    assertThat(stage.failures("capacity", "credentials")).isEqualTo(1);
    assertThat(stage.calls("AssumeRole"))
        .extracting(call -> call.text("ExternalId"))
        .containsExactly("xyz", "xyz");
    assertThat(stage.sink.last(Topics.CAPACITY).getCompleteThrough()).isAfter(T0.plusSeconds(10));
    assertThat(stage.sink.last(Topics.CAPACITY).getFleet().getAccount()).isEqualTo("111122223333");
  }

  @Test
  void aMissingFleetOrPermissionCostsOnlyWhatItReads() {
    stage.fleets.add(fleet("chat", List.of()));
    stage.answers.put(
        "DescribeScalingPolicies", call -> call.error(400, "AccessDeniedException", "No"));
    stage.start(
        stage.fleet("endpoint/gone/variant/AllTraffic"),
        stage.fleet(RESOURCE, stage.access(), AwsSource.USUAL.withLimits(ofSeconds(90), null)));

    stage.pollFor(ofSeconds(20));

    assertThat(stage.sink.all(Topics.CAPACITY))
        .hasSize(3)
        .extracting(
            r -> r.getFleet().getResource(),
            r -> r.getPolicy().getMaxDecisionLagSeconds(),
            CapacityReport::getReportsMetrics)
        .containsOnly(tuple(RESOURCE, 90.0, false));
    assertThat(stage.failures("policy", "denied")).isEqualTo(2);
  }

  @Test
  void aPolicyThatCouldNotBeReadYetIsUnknownRatherThanEmpty() {
    stage.fleets.add(fleet("chat", List.of()));
    stage.answers.put("DescribeAlarms", call -> call.error(400, "InternalOops", "Not now"));
    stage.start(RESOURCE);

    stage.pollers.pollDue();

    assertThat(stage.sink.all(Topics.CAPACITY))
        .extracting(CapacityReport::getPolicy, CapacityReport::getReportsMetrics)
        .containsExactly(tuple(null, true));
  }

  @Test
  void regionsStayApartAndOneThatHangsHoldsUpNoOther() {
    stage.fleets.add(fleet("chat", List.of()));
    CompletableFuture<Void> released = new CompletableFuture<>();
    stage.fallback =
        call -> {
          if (region(call).equals("eu-west-1")) {
            released.join();
          }
          return stage.simulated.apply(call);
        };
    stage.start(
        stage.fleet(RESOURCE, stage.access().withRegion("eu-west-1"), AwsSource.USUAL),
        stage.fleet(RESOURCE));

    startDueUntil(1);
    released.complete(null);
    startDueUntil(2);

    assertThat(stage.sink.all(Topics.CAPACITY))
        .extracting(report -> Keys.of(report.getFleet()))
        .containsExactly("live||us-east-1|" + RESOURCE, "live||eu-west-1|" + RESOURCE);
  }

  @Test
  void nothingReadWhileKafkaIsDownIsLost() {
    stage.fleets.add(fleet("chat", List.of(new Change(T0.plusSeconds(25), 3, T0.plusSeconds(26)))));
    stage.start(RESOURCE);
    stage.pollers.pollDue();

    stage.sink.down = true;
    stage.pollFor(ofSeconds(110));
    stage.sink.down = false;
    stage.pollAfter(Stage.STEP);

    assertThat(stage.sink.polls())
        .extracting(CapacityPoll::getTime)
        .isEqualTo(IntStream.rangeClosed(0, 12).mapToObj(i -> T0.plusSeconds(10L * i)).toList());
    assertThat(stage.sink.activities()).hasSize(1);
    assertThat(stage.sink.points()).hasSize(13).doesNotHaveDuplicates();
  }

  @Test
  void manyFleetsAreCountedOnTimeWhileKafkaAcknowledgesNothing() {
    startFleets(MANY);
    stage.sink.reachable = new CompletableFuture<>();

    try {
      IntStream.range(0, 3).forEach(round -> countAfter(ofSeconds(30), MANY));
    } finally {
      stage.sink.reachable.complete(null);
    }

    awaitEveryCountPublished();
  }

  @Test
  void aSendThatBlocksDuringAnOutageHoldsUpOnlyItsOwnFleet() {
    startFleets(MANY);
    stage.sink.down = true;
    stage.pollAfter(Stage.STEP);
    stage.sink.accepting = new CompletableFuture<>();
    stage.sink.down = false;

    try {
      countAfter(ofSeconds(30), MANY);
      countAfter(ofSeconds(30), MANY - 1);
    } finally {
      stage.sink.accepting.complete(null);
    }

    awaitEveryCountPublished();
  }

  @Test
  void anEndpointBeingCreatedHasAHeartbeatAndNoCounts() {
    stage.answers.put("DescribeEndpoint", call -> call.json(Map.of("EndpointStatus", "Creating")));
    stage.start(RESOURCE);

    stage.pollers.pollDue();

    assertThat(stage.sink.polls()).containsExactly(new CapacityPoll(T0, null, null));
  }

  @Test
  void anInferenceComponentIsCountedInCopies() {
    stage.answers.put(
        "DescribeInferenceComponent",
        call ->
            call.json(
                Map.of("RuntimeConfig", Map.of("DesiredCopyCount", 5, "CurrentCopyCount", 2))));
    stage.start(
        stage.fleet(
            "inference-component/llama",
            stage.access(),
            AwsSource.USUAL.withLimits(null, ofSeconds(2))));

    stage.pollers.pollDue();

    assertThat(stage.sink.polls()).containsExactly(new CapacityPoll(T0, 5, 2));
    assertThat(stage.calls("DescribeScalingActivities").get(0).text("ScalableDimension"))
        .isEqualTo("sagemaker:inference-component:DesiredCopyCount");
    assertThat(stage.calls("GetMetricData").get(0).body())
        .contains("=InferenceComponentName", "=llama", "=p95");
  }

  @Test
  void discoveryFollowsFleetsAsTheyComeAndGo() {
    List.of("chat", "chat-eu", "embed").forEach(name -> stage.fleets.add(fleet(name, List.of())));
    FleetOptions slower = FleetOptions.every(ofSeconds(20), ofMinutes(1), ofMinutes(10));
    stage.start(
        Stage.source(
            List.of(stage.fleet(RESOURCE, stage.access(), slower)),
            List.of(stage.variants("chat*", Map.of()))));
    stage.pollers.pollDue();
    stage.fleets.set(1, fleet("chat-us", List.of()));

    stage.pollAfter(ofMinutes(5));

    assertThat(stage.sink.all(Topics.CAPACITY))
        .extracting(
            r -> r.getFleet().getResource().split("/", -1)[1],
            CapacityReport::getPollIntervalSeconds)
        .containsExactlyInAnyOrder(
            tuple("chat", 20),
            tuple("chat-eu", 10),
            tuple("chat-eu", null),
            tuple("chat", 20),
            tuple("chat-us", 10));
    assertThat(
            stage
                .meters
                .find("fleetwatch.poll.staleness")
                .tag("resource", "endpoint/chat-eu/variant/AllTraffic")
                .gauges())
        .isEmpty();
  }

  @Test
  void aResourceWhoseTagsAreDeniedHidesNoOther() {
    List.of("chat", "theirs").forEach(name -> stage.fleets.add(fleet(name, List.of())));
    tagAllAndDeny("theirs");
    stage.start(byTag);

    stage.pollers.pollDue();

    assertThat(promises()).containsExactly("chat 10");
    assertThat(stage.failures("discovery", "denied")).isZero();
    assertThat(Stage.source(List.of(), List.of(byTag)).check(T0).get(0).warnings())
        .singleElement()
        .asString()
        .contains("endpoint/theirs/variant/AllTraffic", "sagemaker:DescribeEndpoint");
  }

  @Test
  void discoveryFailsIfAllTagsAreDenied() {
    stage.fleets.add(fleet("theirs", List.of()));
    tagAllAndDeny("theirs");
    stage.start(byTag);

    stage.pollers.pollDue();

    assertThat(stage.failures("discovery", "denied")).isEqualTo(1);
  }

  @Test
  void aFleetThatBecomesDeniedIsNotTakenForGone() {
    List.of("chat", "embed").forEach(name -> stage.fleets.add(fleet(name, List.of())));
    tagAllAndDeny("none");
    stage.start(byTag);
    stage.pollers.pollDue();
    tagAllAndDeny("embed");

    stage.pollAfter(ofMinutes(5));
    stage.start(byTag);
    stage.pollers.pollDue();

    assertThat(promises()).containsOnly("chat 10", "embed 10");
  }

  @Test
  void aFleetDeletedWhileNobodyPolledIsRetiredOnce() {
    AwsDiscovery[] rules = {
      stage.variants("*", Map.of("team", "nobody")), stage.variants("*", Map.of())
    };
    List.of("chat", "embed").forEach(name -> stage.fleets.add(fleet(name, List.of())));
    tagAllAndDeny("none");
    stage.start(rules);
    stage.pollers.pollDue();
    stage.fleets.remove(1);

    for (int restart = 0; restart < 2; restart++) {
      stage.start(rules);
      stage.pollAfter(ofMinutes(5));
    }

    assertThat(promises())
        .containsExactlyInAnyOrder("chat 10", "embed 10", "embed null", "chat 10", "chat 10");
  }

  private void tagAllAndDeny(String endpoint) {
    stage.answers.put(
        "ListTags",
        call -> call.json(Map.of("Tags", List.of(Map.of("Key", "team", "Value", "llm")))));
    stage.answers.put(
        "DescribeEndpoint",
        call ->
            call.text("EndpointName").equals(endpoint)
                ? call.error(400, "AccessDeniedException", "No")
                : stage.simulated.apply(call));
  }

  /** Each capacity report's endpoint, and the poll interval that it promises. */
  private List<String> promises() {
    return stage.sink.all(Topics.CAPACITY).stream()
        .map(r -> r.getFleet().getResource().split("/", -1)[1] + " " + r.getPollIntervalSeconds())
        .toList();
  }

  private void startFleets(int count) {
    IntStream.range(0, count).forEach(i -> stage.fleets.add(fleet("chat-" + i, List.of())));
    stage.start(stage.variants("chat-*", Map.of()));
    stage.pollers.pollDue();
  }

  private void countAfter(Duration time, int fleets) {
    int expected = stage.calls("DescribeEndpoint").size() + fleets;
    stage.clock.advance(time);
    // Shorter than the wait for an acknowledgement that holds up the other feeds.
    await()
        .atMost(ofSeconds(25))
        .untilAsserted(
            () -> {
              stage.pollers.startDue();
              assertThat(stage.calls("DescribeEndpoint").size()).isEqualTo(expected);
            });
  }

  private void awaitEveryCountPublished() {
    await()
        .atMost(Patience.LIMIT)
        .untilAsserted(
            () -> {
              stage.pollAfter(Stage.STEP);
              assertThat(stage.sink.polls()).hasSameSizeAs(stage.calls("DescribeEndpoint"));
            });
  }

  private void startDueUntil(int polls) {
    await()
        .atMost(Patience.LIMIT)
        .until(
            () -> {
              stage.pollers.startDue();
              return stage.sink.polls().size() >= polls;
            });
  }

  private static String region(Call call) {
    return call.headers().get("Authorization").split("/", -1)[2];
  }

  private static SimulatedFleet fleet(String name, List<Change> changes) {
    return new SimulatedFleet(
        name, new Policy("track", "Load", 60, 3, 100), Map.of("Load", bucket -> 1), changes);
  }
}
