package io.fleetwatch.app.web.views;

import io.fleetwatch.app.testing.Pipeline;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.schemas.alerts.AlertKind;
import io.fleetwatch.schemas.alerts.DeadLetter;
import io.fleetwatch.schemas.alerts.Severity;
import io.fleetwatch.schemas.alerts.Silence;
import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.TokenTotal;
import io.fleetwatch.schemas.audit.TokenWindow;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationBatch;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.drift.DriftStanding;
import io.fleetwatch.schemas.drift.ReplicaComparison;
import io.fleetwatch.schemas.drift.ReplicaDistance;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.FamilyStanding;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.lag.LagSpread;
import io.fleetwatch.schemas.lag.LagWindow;
import io.fleetwatch.schemas.lag.OnsetSource;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.alerts.AlertIdentity;
import io.fleetwatch.streams.alerts.Concern;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Records as the sources and the topologies write them, for tests of what reads them. */
public final class SampleFindings {
  public static final FleetId FLEET =
      FleetId.newBuilder().setRegion("us-east-1").setResource("endpoint/chat/variant/A").build();

  private SampleFindings() {}

  public static ViolationBatch violations(
      String deployment, String exchange, Instant time, int... positions) {
    return ViolationBatch.newBuilder()
        .setDeployment(deployment)
        .setExchangeId(exchange)
        .setChoice(0)
        .setTime(time)
        .setViolations(Arrays.stream(positions).mapToObj(SampleFindings::violation).toList())
        .build();
  }

  private static Violation violation(int position) {
    return Violation.newBuilder()
        .setKind(ViolationKind.GREEDY)
        .setPosition(position)
        .setToken(" sun")
        .setLogprob(-2.9f)
        .setBestToken(" sea")
        .setBestLogprob(-0.3f)
        .setGap(2.6f)
        .build();
  }

  public static TokenCounts counts(long clean, long violations, long unverifiable) {
    return TokenCounts.newBuilder()
        .setClean(clean)
        .setViolations(Map.of("greedy", violations))
        .setUnverifiable(Map.of("penalty", unverifiable))
        .build();
  }

  public static TokenWindow window(String replica, Instant start, TokenCounts counts) {
    return TokenWindow.newBuilder()
        .setDeployment("chat")
        .setReplica(replica)
        .setStart(start)
        .setWindowSeconds(60)
        .setCounts(counts)
        .build();
  }

  public static Alert alert(AlertKind kind, Map<String, String> labels, Instant start) {
    Concern concern =
        new Concern(
            Severity.CRITICAL, "Something is wrong", "In full.", Map.of("seen", "3"), "Fix it.");
    return new AlertIdentity(kind, labels).next(null, concern, start).orElseThrow();
  }

  /** Decided after 167 s, with capacity after 451 s. */
  public static Episode episode(FleetId fleet, Instant onset) {
    return Episode.newBuilder()
        .setFleet(fleet)
        .setOnset(onset)
        .setOnsetSource(OnsetSource.LOAD)
        .setOutcome(Outcome.DECIDED)
        .setBaseline(1)
        .setDecisionLagSeconds(167.0)
        .setAvailabilityLagSeconds(451.0)
        .setLimitSeconds(120)
        .setOverLimit(true)
        .build();
  }

  /** Something on every topic that a view reads, over the twenty minutes from {@code start}. */
  public static void publishOneOfEach(Pipeline pipeline, Instant start) {
    publishDeployment(pipeline, start);
    publishSources(pipeline, start);
    publishLags(pipeline, episode(FLEET, start.plusSeconds(300)));
    publishStudy(pipeline, start);
    pipeline.send(
        Topics.DEAD_LETTERS,
        DeadLetter.newBuilder()
            .setTopic("fleetwatch.tokens")
            .setPartition(0)
            .setOffset(7)
            .setTime(start)
            .setReason("undecodable")
            .setDetail("It ends too early.")
            .setValue(ByteBuffer.wrap("a prompt".getBytes(StandardCharsets.UTF_8)))
            .setValueBytes(8)
            .build());
    pipeline.send(
        Topics.ALERTS,
        alert(
            AlertKind.DECISION_LAG_OVER_LIMIT,
            Map.of("resource", FLEET.getResource(), "region", FLEET.getRegion()),
            start.plusSeconds(420)));
    pipeline.send(
        Topics.SILENCES,
        new Silence(
            "quiet",
            Map.of("deployment", "staging"),
            "Being rebuilt",
            start,
            start.plusSeconds(7200)));
  }

  private static void publishDeployment(Pipeline pipeline, Instant start) {
    pipeline.send(Topics.VIOLATIONS, violations("chat", "first", start, 7));
    pipeline.send(
        Topics.DRIFT,
        new ReplicaComparison(
            "chat",
            start,
            0.1,
            List.of(
                new ReplicaDistance(
                    "healthy",
                    "tiny",
                    "b1",
                    DriftStanding.DIFFERS,
                    1,
                    "leaky",
                    0.312,
                    0.02,
                    "quantisation"),
                new ReplicaDistance(
                    "leaky",
                    "tiny",
                    "<b>2",
                    DriftStanding.DIFFERS,
                    2,
                    "healthy",
                    0.312,
                    0.03,
                    "quantisation"))));
    Map.of("leaky", counts(90, 10, 0), "healthy", counts(900, 0, 250))
        .forEach(
            (replica, counts) -> {
              pipeline.send(Topics.TOKEN_WINDOWS, window(replica, start, counts));
              pipeline.send(
                  Topics.TOKEN_TOTALS,
                  TokenTotal.newBuilder()
                      .setDeployment("chat")
                      .setModel("tiny")
                      .setReplica(replica)
                      .setCounts(counts)
                      .setLastSeen(start)
                      .build());
            });
  }

  public static CapacityPoll poll(Instant time, Integer desired, Integer current) {
    return CapacityPoll.newBuilder().setTime(time).setDesired(desired).setCurrent(current).build();
  }

  public static MetricPoint point(Signal signal, Instant time, double value) {
    return MetricPoint.newBuilder()
        .setSignal(signal)
        .setTime(time)
        .setPeriodSeconds(60)
        .setValue(value)
        .build();
  }

  private static void publishSources(Pipeline pipeline, Instant start) {
    pipeline.send(
        Topics.CAPACITY,
        CapacityReport.newBuilder()
            .setFleet(FLEET)
            .setPolicy(FleetPolicy.newBuilder().setLoadThreshold(5.0).setSloSeconds(2.0).build())
            .setPolls(
                IntStream.range(0, 120)
                    .mapToObj(i -> poll(start.plusSeconds(10L * i), i < 47 ? 1 : 3, i < 75 ? 1 : 3))
                    .toList())
            .build());
    for (Signal signal : List.of(Signal.LOAD, Signal.LATENCY, Signal.DEMAND)) {
      pipeline.send(
          Topics.METRICS,
          MetricReport.newBuilder()
              .setFleet(FLEET)
              .setObservedAt(start)
              .setPoints(
                  IntStream.range(0, 20)
                      .mapToObj(
                          i -> point(signal, start.plusSeconds(60L * i), i < 5 || i > 12 ? 1 : 9))
                      .toList())
              .build());
    }
    Activity activity =
        Activity.newBuilder()
            .setActivityId("a-1")
            .setTime(start.plusSeconds(467))
            .setTrigger(Trigger.POLICY)
            .setStatus(ActivityStatus.SUCCESSFUL)
            .build();
    pipeline.send(
        Topics.ACTIVITIES,
        ActivityReport.newBuilder()
            .setFleet(FLEET)
            .setObservedAt(start)
            .setActivities(List.of(activity))
            .build());
    pipeline.send(
        Topics.RUNS,
        RunReport.newBuilder()
            .setFleet(FLEET)
            .setObservedAt(start)
            .setRuns(List.of(Run.newBuilder().setRunId("run-1").setStart(start).build()))
            .build());
  }

  private static void publishLags(Pipeline pipeline, Episode episode) {
    pipeline.send(Topics.EPISODES, episode);
    pipeline.send(
        Topics.LAG_WINDOWS,
        LagWindow.newBuilder()
            .setFleet(FLEET)
            .setStart(episode.getOnset())
            .setWindowSeconds(300)
            .setEpisodes(1)
            .setOutcomes(Map.of("decided", 1))
            .setOverLimit(1)
            .setLimitSeconds(120)
            .setDecisionLag(new LagSpread(167.0, 167.0, 167.0))
            .build());
    pipeline.send(
        Topics.FLEET_STATUS,
        FleetStatus.newBuilder()
            .setFleet(FLEET)
            .setLimitSeconds(120)
            .setLastPoll(poll(episode.getOnset().plusSeconds(890), 3, null))
            .setLastEpisode(episode)
            .build());
  }

  private static void publishStudy(Pipeline pipeline, Instant start) {
    pipeline.send(
        Topics.TRIALS,
        Trial.newBuilder()
            .setFleet(FLEET)
            .setStudy("spikes")
            .setRunId("run-1")
            .setFamily("tracking")
            .setConfig("slow")
            .setMix("heavy")
            .setStart(start)
            .setEnd(start.plusSeconds(1200))
            .setOutcome(Outcome.NO_DECISION)
            .setLimitSeconds(120)
            .setFeasible(false)
            .setReason("It never decided.")
            .build());
    ConfigStanding config =
        ConfigStanding.newBuilder()
            .setConfig("slow")
            .setFamily("tracking")
            .setFeasible(false)
            .build();
    FamilyStanding family =
        FamilyStanding.newBuilder()
            .setFamily("tracking")
            .setBestConfig("slow")
            .setFeasible(false)
            .build();
    pipeline.send(
        Topics.RANKINGS,
        Ranking.newBuilder()
            .setNamespace("live")
            .setStudy("spikes")
            .setLimitSeconds(120)
            .setConfigs(List.of(config))
            .setFamilies(List.of(family))
            .setWarnings(List.of(new StudyWarning("gate-admits-none", "No trial passed.")))
            .setTime(start.plusSeconds(1200))
            .build());
  }
}
