package io.fleetwatch.app.polling;

import static io.fleetwatch.simulator.fleets.SimulatedMetric.average;
import static io.fleetwatch.simulator.fleets.SimulatedMetric.sum;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fleetwatch.app.config.ConfigFile;
import io.fleetwatch.producers.fleets.FleetCheck;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.simulator.aws.LoopbackAws.Call;
import io.fleetwatch.simulator.fleets.AccountFleet;
import io.fleetwatch.simulator.fleets.AutoscaledFleet;
import io.fleetwatch.simulator.fleets.AutoscaledFleet.Fault;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Alarm;
import io.fleetwatch.simulator.fleets.FleetSnapshot.ScalingPolicy;
import io.fleetwatch.simulator.fleets.FleetSnapshot.Step;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Curve;
import io.fleetwatch.simulator.fleets.SimulatedMetric;
import io.fleetwatch.simulator.fleets.SimulatedMetric.Gauge;
import io.fleetwatch.streams.lag.Incident;
import io.fleetwatch.testing.AwsStage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What someone on call gets from fleets that behave as AWS documents, through the real SDK, the
 * live pollers and the live rules. All the fleets meet a rise in load at once, and every alarm's
 * threshold is 100.
 */
class AwsPagesTest {
  private static final Instant ONSET = Instant.parse("2026-03-02T12:00:00Z");
  private static final Instant END = ONSET.plus(ofMinutes(36));
  private static final String WAKE = "NoCapacityInvocationFailures";
  private static final Map<String, String> RESOURCES = new HashMap<>();

  private static AwsStage stage;
  private static WatchedFleets watched;
  private static List<FleetSource> sources;

  @BeforeAll
  static void watchEveryFleet() {
    stage = new AwsStage(ONSET.minus(ofMinutes(2)));
    tracking(variant("filling"), sum("Load", shared(300))).with(Fault.DEAD);
    tracking(service("slow"), average("Load", shared(400))).withAlarmDelay(ofMinutes(3));
    Curve doubled = Curve.bump(50, 200, ONSET, Instant.MAX);
    add(
        new SimulatedFleet(
            "fine",
            new SimulatedFleet.Policy("track", "Load", 10, 3, 100),
            Map.of("Load", doubled),
            List.of()));

    stepping(service("cooling"), shared(380), 600, new Step(0, 1));
    stepping(service("cooled"), shared(380), 600, new Step(0, 1)).with(Fault.DEAD, at(360), END);
    stepping(group("warming"), shared(380), 0, new Step(0, 1)).withWarmUp(ofMinutes(10));

    waking("asleep").with(Fault.DEAD);
    waking("woken");
    twoPolicies("second-dead").with(Fault.DEAD);
    twoPolicies("second-acts");

    stepping(service("first-step"), shared(240), 60, new Step(0, 0), new Step(50, 1));
    stepping(service("second-step"), shared(320), 60, new Step(0, 0), new Step(50, 1))
        .with(Fault.DEAD);

    tracking(group("basic"), average("Load", shared(400)).everyFiveMinutes());
    tracking(group("basic-dead"), average("Load", shared(400)).everyFiveMinutes()).with(Fault.DEAD);
    hovering("two-of-five", 2, 5);
    hovering("three-of-three", 3, 3);

    tracking(group("retried"), average("Load", shared(300)))
        .with(Fault.LAUNCHES_FAIL, ONSET, at(600));
    tracking(group("failing"), average("Load", shared(300))).with(Fault.LAUNCHES_FAIL);

    tracking(variant("suspended"), average("Load", shared(400))).with(Fault.SUSPENDED);
    tracking(group("process"), average("Load", shared(400))).with(Fault.SUSPENDED);
    tracking(variant("updating"), average("Load", shared(400))).with(Fault.REFUSING);
    tracking(service("unscalable"), average("Load", shared(400))).with(Fault.REFUSING);
    Alarm muted = new Alarm("muted-high", "Load", "Average", 60, 3, 3, 100, false);
    service("muted")
        .with(average("Load", shared(400)), new ScalingPolicy("track", muted, List.of(), 300));

    tracking(component("wanted"), average("Load", (bucket, serving) -> Double.NaN))
        .with(sum("Asked", (bucket, serving) -> bucket.isBefore(ONSET) ? 0 : 30));
    String demand = ", demand: {namespace: App, metric: Asked, dimensions: {Name: wanted}}";
    String yaml =
        stage.fleets.stream()
            .map(
                f ->
                    "- {resource: %s, poll_interval: 30s%s}\n"
                        .formatted(f.resource(), f.name().equals("wanted") ? demand : ""))
            .collect(Collectors.joining("", "fleets:\n", ""));
    sources = ConfigFile.parse(stage.yaml(yaml)).fleets().sources();
    watched = new WatchedFleets(stage.clock);
    watched.poll(List.of(sources), ofSeconds(30), END.minusSeconds(1));
  }

  @AfterAll
  static void close() {
    stage.close();
  }

  @Test
  void aSumThatIsStillFillingIsNoFallSoADeadPolicyIsOnePageThatStays() {
    assertThat(onlyPage("filling").getKind()).isEqualTo(AlertKind.DECISION_LAG_OVER_LIMIT);
    assertThat(
            watched
                .reports(MetricReport.class)
                .filter(report -> report.getFleet().getResource().equals(id("filling")))
                .flatMap(report -> report.getPoints().stream()))
        .allMatch(point -> point.getValue() == (point.getTime().isBefore(ONSET) ? 50 : 150));
  }

  @Test
  void aHealthyPolicyMayTake363Seconds() {
    assertThat(watched.incidents(id("slow"))).isEmpty();
    assertThat(watched.episodes(id("slow")))
        .extracting(Episode::getDecisionLagSeconds, Episode::getLimitSeconds)
        .containsExactly(tuple(363.0, 420.0));
  }

  @Test
  void aHighResolutionAlarmIsAllowedOneMinuteMore() {
    assertThat(onlyPage("fine").getUpdatedAt()).isBetween(at(90), at(180));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cooling", "warming"})
  void aPolicyThatWaitsForItsCooldownOrWarmUpIsNotLate(String fleet) {
    assertThat(watched.pages(id(fleet))).isEmpty();
    assertThat(watched.episodes(id(fleet))).noneMatch(Episode::getOverLimit);
    assertThat(polls(fleet)).extracting(CapacityPoll::getDesired).contains(4);
  }

  @Test
  void theNextClockStartsWhenTheCooldownEnds() {
    // The first instance serves from 368 s, then come 600 s of cooldown and the limit of 420 s.
    assertThat(onlyPage("cooled").getUpdatedAt()).isBetween(at(1388), at(1388 + 180));
  }

  @Test
  void anInstanceThatIsWarmingUpIsNotInService() {
    assertThat(watched.episodes(id("warming")).get(0).getAvailabilityLagSeconds())
        .isBetween(968.0, 998.0);
    assertThat(polls("warming"))
        .extracting(CapacityPoll::getShortfallText)
        .contains("Instances that are warming up: 1");
  }

  @Test
  void aComponentStuckAtZeroPagesAndOneThatWakesDoesNot() {
    assertThat(onlyPage("asleep").getKind()).isEqualTo(AlertKind.NO_CAPACITY);
    assertThat(watched.pages(id("woken"))).isEmpty();
    assertThat(polls("woken")).extracting(CapacityPoll::getCurrent).startsWith(0).endsWith(1);
  }

  @Test
  void demandShowsAComponentThatNoPolicyWakes() {
    assertThat(onlyPage("wanted").getKind()).isEqualTo(AlertKind.NO_CAPACITY);
  }

  @Test
  void aSecondPolicyIsFollowedToo() {
    assertThat(onlyPage("second-dead").getKind()).isEqualTo(AlertKind.DECISION_LAG_OVER_LIMIT);
    assertThat(watched.incidents(id("second-acts"))).isEmpty();
    assertThat(watched.episodes(id("second-acts")))
        .extracting(Episode::getDecisionLagSeconds)
        .containsExactly(303.0);
  }

  @Test
  void loadIsHighOnlyFromTheFirstStepThatAdds() {
    assertThat(watched.episodes(id("first-step"))).isEmpty();
    assertThat(onlyPage("second-step").getKind()).isEqualTo(AlertKind.DECISION_LAG_OVER_LIMIT);
  }

  @Test
  void pointsFiveMinutesApartGiveAnAlarmFifteenMinutes() {
    assertThat(watched.incidents(id("basic"))).isEmpty();
    assertThat(watched.episodes(id("basic")))
        .extracting(Episode::getDecisionLagSeconds)
        .containsExactly(1023.0);
    assertThat(onlyPage("basic-dead").getUpdatedAt()).isAfter(at(1023));
  }

  @Test
  void loadInEveryOtherMinuteIsHighOnlyForAnAlarmThatNeedsNoMore() {
    assertThat(onlyPage("two-of-five").getKind()).isEqualTo(AlertKind.DECISION_LAG_OVER_LIMIT);
    assertThat(watched.incidents(id("three-of-three"))).isEmpty();
  }

  @Test
  void aGroupIsBlockedWhileItsLaunchesFailAndNoLonger() {
    assertThat(onlyPage("failing").toString()).contains("do not have sufficient capacity");
    assertThat(watched.episodes(id("failing")))
        .extracting(Episode::getOutcome)
        .containsExactly(Outcome.BLOCKED);
    assertThat(watched.episodes(id("retried")))
        .extracting(Episode::getOutcome)
        .containsExactly(Outcome.DECIDED);
    assertThat(watched.incidents(id("retried")))
        .singleElement()
        .extracting(Incident::endedAt)
        .isNotNull();
  }

  @ParameterizedTest
  @CsvSource({
    "suspended, DynamicScalingOutSuspended",
    "process, AlarmNotification process is suspended",
    "muted, ActionsEnabled",
    "updating, The endpoint is Updating",
    "unscalable, TargetServicePutResourceAsUnscalable",
    "failing, do not have sufficient capacity"
  })
  void thePageAndDoctorSayWhatHoldsScalingUp(String fleet, String words) {
    assertThat(onlyPage(fleet).toString()).contains(words);
    assertThat(check(fleet).warnings()).singleElement().asString().contains(words);
  }

  @Test
  void doctorNamesEveryAlarmAndWarnsOfAFleetThatCannotWake() {
    assertThat(check("asleep").facts())
        .contains("policy wake", "onset at " + WAKE + " (Sum, 60 s) above 0.0");
    assertThat(check("woken").warnings()).isEmpty();
    assertThat(check("wanted").warnings()).anyMatch(text -> text.contains("no policy wakes it"));
  }

  @Test
  void theHistoryPagesForTheSamePoliciesThatDoNotAct() {
    Set<String> live =
        stage.fleets.stream()
            .map(AccountFleet::resource)
            .filter(id -> watched.pages(id).stream().anyMatch(page -> page.endedAt() == null))
            .collect(Collectors.toSet());

    assertThat(WatchedFleets.pagesInHistory(sources, ONSET.minus(ofMinutes(20)), END))
        .filteredOn(page -> page.endedAt() == null)
        .extracting(page -> page.worst().getLabels().get("resource"))
        .containsExactlyInAnyOrderElementsOf(live);
  }

  @Test
  void theShippedPolicyGrantsEveryCall() throws IOException {
    Set<String> permissions = new HashSet<>();
    for (Call call : stage.calls()) {
      String service = call.headers().get("Authorization").split("/", -1)[3];
      permissions.add(
          '"' + service.replace("monitoring", "cloudwatch") + ":" + call.action() + '"');
    }

    assertThat(Files.readString(Path.of("../deploy/iam/polling.json"))).contains(permissions);
    assertThat(permissions).hasSize(12);
  }

  @Test
  void twoPollersOutOfStepGiveOneEpisodeWithItsExactLag() {
    try (AwsStage own = new AwsStage(at(-60))) {
      own.fleets.add(
          new SimulatedFleet(
              "chat",
              new SimulatedFleet.Policy("track", "Load", 60, 3, 100),
              Map.of("Load", Curve.bump(10, 400, ONSET, at(180))),
              List.of(new SimulatedFleet.Change(at(47), 3, at(180)))));
      String chat = own.fleets.get(0).resource();
      List<FleetSource> same =
          ConfigFile.parse(own.yaml("fleets: [{resource: " + chat + "}]")).fleets().sources();
      WatchedFleets twice = new WatchedFleets(own.clock);

      twice.poll(List.of(same, same), ofSeconds(15), at(360));

      assertThat(twice.reports(ActivityReport.class).flatMap(r -> r.getActivities().stream()))
          .filteredOn(activity -> activity.getStatus() == ActivityStatus.SUCCESSFUL)
          .hasSize(2);
      assertThat(twice.episodes(chat))
          .extracting(
              Episode::getOnset, Episode::getDecisionLagSeconds, Episode::getAvailabilityLagSeconds)
          .containsExactly(tuple(ONSET, 47.0, 180.0));
    }
  }

  /** The fleet's one page, which must still be firing. */
  private static Alert onlyPage(String fleet) {
    assertThat(watched.pages(id(fleet)))
        .as("pages of " + fleet)
        .singleElement()
        .extracting(Incident::endedAt)
        .isNull();
    return watched.pages(id(fleet)).get(0).worst();
  }

  private static FleetCheck.Result check(String fleet) {
    return ConfigFile.parse(stage.yaml("fleets: [{resource: " + id(fleet) + "}]"))
        .fleets()
        .sources()
        .get(0)
        .check(END)
        .get(0);
  }

  private static List<CapacityPoll> polls(String fleet) {
    return watched
        .reports(CapacityReport.class)
        .filter(report -> report.getFleet().getResource().equals(id(fleet)))
        .flatMap(report -> report.getPolls().stream())
        .toList();
  }

  /** A total load that is 100 until the onset, shared by those that serve. */
  private static Gauge shared(double total) {
    return (bucket, serving) -> (bucket.isBefore(ONSET) ? 100 : total) / serving;
  }

  private static AutoscaledFleet tracking(AutoscaledFleet fleet, SimulatedMetric metric) {
    return fleet.with(
        metric,
        new ScalingPolicy("track-" + metric.name(), alarm(fleet, metric, 3, 3), List.of(), 300));
  }

  private static AutoscaledFleet stepping(
      AutoscaledFleet fleet, Gauge load, int cooldown, Step... steps) {
    SimulatedMetric metric = average("Load", load);
    return fleet.with(
        metric, new ScalingPolicy("step", alarm(fleet, metric, 3, 3), List.of(steps), cooldown));
  }

  /** At zero, only the metric that counts requests turned away has points. */
  private static AutoscaledFleet waking(String name) {
    Alarm alarm = new Alarm(name + "-wake", WAKE, "Sum", 60, 1, 1, 0, true);
    return tracking(
            component(name), average("Load", (bucket, serving) -> serving == 0 ? Double.NaN : 60))
        .with(
            sum(WAKE, (bucket, serving) -> serving > 0 || bucket.isBefore(ONSET) ? Double.NaN : 30),
            new ScalingPolicy("wake", alarm, List.of(new Step(0, 1)), 600));
  }

  private static AutoscaledFleet twoPolicies(String name) {
    return tracking(
        tracking(service(name), average("Cpu", shared(100))), average("Queue", shared(1800)));
  }

  private static void hovering(String name, int datapoints, int periods) {
    SimulatedMetric metric =
        average(
            "Load",
            (bucket, serving) ->
                bucket.isBefore(ONSET) || bucket.getEpochSecond() % 120 != 0 ? 90 : 130);
    AutoscaledFleet fleet = service(name).with(Fault.DEAD);
    fleet.with(
        metric,
        new ScalingPolicy(
            "step", alarm(fleet, metric, datapoints, periods), List.of(new Step(0, 1)), 60));
  }

  private static Alarm alarm(
      AccountFleet fleet, SimulatedMetric metric, int datapoints, int periods) {
    return new Alarm(
        fleet.name() + "-" + metric.name(),
        metric.name(),
        metric.statistic(),
        60,
        datapoints,
        periods,
        100,
        true);
  }

  private static AutoscaledFleet variant(String name) {
    return fleet("endpoint/" + name + "/variant/AllTraffic", 2);
  }

  private static AutoscaledFleet component(String name) {
    return fleet("inference-component/" + name, 0);
  }

  private static AutoscaledFleet service(String name) {
    return fleet("service/gpu/" + name, 2);
  }

  private static AutoscaledFleet group(String name) {
    return fleet("autoScalingGroupName/" + name, 2);
  }

  private static AutoscaledFleet fleet(String resource, int count) {
    return add(new AutoscaledFleet(resource, ONSET.minus(ofMinutes(30)), count));
  }

  private static <F extends AccountFleet> F add(F fleet) {
    stage.fleets.add(fleet);
    RESOURCES.put(fleet.name(), fleet.resource());
    return fleet;
  }

  private static String id(String fleet) {
    return Objects.requireNonNull(RESOURCES.get(fleet), fleet);
  }

  private static Instant at(int seconds) {
    return ONSET.plusSeconds(seconds);
  }
}
