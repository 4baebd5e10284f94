package io.fleetwatch.app.demo;

import io.fleetwatch.app.service.Services;
import io.fleetwatch.producers.aws.AwsAccess;
import io.fleetwatch.producers.aws.AwsResource;
import io.fleetwatch.producers.fleets.FleetOptions;
import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.producers.fleets.PollSchedule;
import io.fleetwatch.producers.fleets.aws.AwsFleetSettings;
import io.fleetwatch.producers.fleets.aws.AwsSource;
import io.fleetwatch.simulator.SimulatedClock;
import io.fleetwatch.simulator.aws.LoopbackAws;
import io.fleetwatch.simulator.aws.SimulatedAws;
import io.fleetwatch.simulator.fleets.SimulatedFleet;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Change;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Curve;
import io.fleetwatch.simulator.fleets.SimulatedFleet.Policy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * Four simulated fleets meet the same rise in load, and the real pollers watch. One decides in 5 s.
 * One takes 167 s, because its endpoint is being updated. One follows a metric that the load does
 * not move, and never decides. One decides at once, and its capacity never comes.
 */
public final class FleetStory implements AutoCloseable {
  public static final String FAST = "endpoint/chat-fast/variant/AllTraffic";
  public static final String SLOW = "endpoint/chat-slow/variant/AllTraffic";
  public static final String STUCK = "endpoint/chat-stuck/variant/AllTraffic";

  public static final String STARVED = "endpoint/chat-starved/variant/AllTraffic";

  private static final String REGION = "us-east-1";

  /** Capacity arrives after 66 s and 451 s, and polls at this pace fall on both. */
  private static final Duration POLL = Duration.ofSeconds(11);

  private static final Duration SINCE_ONSET = Duration.ofMinutes(11);
  private static final int POLLS_BEFORE_ONSET = 12;
  private static final double MICROS = 1e6;

  private final LoopbackAws aws;
  private final PollSchedule schedule;

  private FleetStory(LoopbackAws aws, PollSchedule schedule) {
    this.aws = aws;
    this.schedule = schedule;
  }

  /**
   * Plays the last quarter of an hour as fast as it can be published, and then returns. Polling
   * goes on in real time until it is closed.
   */
  public static FleetStory play(Services services) {
    Instant onset = services.clock().instant().minus(SINCE_ONSET).truncatedTo(ChronoUnit.MINUTES);
    SimulatedClock clock = new SimulatedClock(onset.minus(POLL.multipliedBy(POLLS_BEFORE_ONSET)));
    List<SimulatedFleet> fleets = fleets(onset);
    LoopbackAws aws = new LoopbackAws(services.vertx(), new SimulatedAws(clock, fleets));
    FleetPollers pollers =
        new FleetPollers(
            List.of(
                new AwsSource(
                    fleets.stream().map(fleet -> settings(fleet, aws)).toList(),
                    List.of(),
                    AwsSource.MOST_CALLS_PER_SECOND)),
            services.sink(),
            clock,
            services.meters());
    while (clock.instant().isBefore(services.clock().instant())) {
      pollers.pollDue();
      clock.advance(POLL);
    }
    clock.follow(services.clock());
    return new FleetStory(aws, new PollSchedule(pollers, () -> true));
  }

  @Override
  public void close() {
    schedule.close();
    aws.close();
  }

  private static List<SimulatedFleet> fleets(Instant onset) {
    return List.of(
        scaling(
            "chat-fast",
            new Policy("concurrency", "ConcurrentRequestsPerModel", 5, 1, 8),
            onset,
            5,
            66,
            Instant.MIN),
        scaling(
            "chat-slow",
            new Policy("invocations", "InvocationsPerInstance", 60, 2, 120),
            onset,
            167,
            451,
            onset.plusSeconds(160)),
        scaling(
            "chat-starved",
            new Policy("concurrency", "ConcurrentRequestsPerModel", 10, 1, 8),
            onset,
            12,
            Integer.MAX_VALUE,
            Instant.MIN),
        new SimulatedFleet(
            "chat-stuck",
            new Policy("cpu", "CPUUtilization", 60, 3, 70),
            Map.of(
                "CPUUtilization", Curve.bump(12, 19, onset, Instant.MAX),
                "ModelLatency", Curve.bump(0.8 * MICROS, 9 * MICROS, onset, Instant.MAX)),
            List.of()));
  }

  /** Load per instance is back under the threshold in the bucket in which capacity arrives. */
  private static SimulatedFleet scaling(
      String name,
      Policy policy,
      Instant onset,
      int decision,
      int availability,
      Instant updatedAt) {
    Instant available = onset.plusSeconds(availability);
    Instant relief = available.minusSeconds(policy.periodSeconds());
    return new SimulatedFleet(
        name,
        policy,
        Map.of(
            policy.metric(),
            Curve.bump(0.6 * policy.threshold(), 2.4 * policy.threshold(), onset, relief)),
        List.of(new Change(onset.plusSeconds(decision), 4, available)),
        updatedAt);
  }

  private static AwsFleetSettings settings(SimulatedFleet fleet, LoopbackAws aws) {
    Duration slo = fleet.resource().equals(STUCK) ? Duration.ofSeconds(2) : null;
    Duration limit = fleet.resource().equals(SLOW) ? Duration.ofMinutes(2) : null;
    Duration patience = fleet.resource().equals(STARVED) ? Duration.ofMinutes(8) : null;
    return new AwsFleetSettings(
        AwsResource.parse(fleet.resource()).orElseThrow(),
        AwsAccess.standIn(REGION, aws.endpoint()),
        new FleetOptions(
            POLL,
            Duration.ofMinutes(1),
            Duration.ofMinutes(1),
            limit,
            slo,
            null,
            null,
            patience,
            null,
            false));
  }
}
