package io.fleetwatch.bench;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.avro.specific.SpecificRecord;

/**
 * What pollers would publish for fleets that are polled each minute. Every half hour, at its own
 * minute, a fleet's load rises; its policy decides 70 s later, and later scales back in.
 */
final class FleetTraffic {
  /** A poll is one capacity report, one metric report and one activity report. */
  static final int EVENTS_PER_POLL = 3;

  private static final int CYCLE = 30;
  private static final int RISE = 10;
  private static final int ARRIVAL = RISE + 4;
  private static final int SCALE_IN = 25;
  private static final int LAG_SECONDS = 70;
  private static final FleetPolicy POLICY =
      FleetPolicy.newBuilder().setName("target").setLoadThreshold(5.0).setMaxCapacity(8).build();

  interface Sink {
    <T extends SpecificRecord> void send(Topic<T> topic, T event);
  }

  private final int fleets;
  private final Sink sink;
  private final Instant start;
  private final int[] reported;
  private int nextFleet;
  private long planted;

  /** The fleets' clocks reach the present after {@code minutes}. */
  FleetTraffic(int fleets, int minutes, Sink sink) {
    this.fleets = fleets;
    this.sink = sink;
    start = Instant.now().truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofMinutes(minutes));
    reported = new int[fleets];
  }

  /** How many decisions have been reported. */
  long planted() {
    return planted;
  }

  static boolean isPlanted(Episode episode) {
    return episode.getOutcome() == Outcome.DECIDED
        && Objects.equals(episode.getDecisionLagSeconds(), (double) LAG_SECONDS);
  }

  /** Reports every fleet's next minutes at once, as a poller's backfill does. */
  void backfill(int minutes) {
    for (int fleet = 0; fleet < fleets; fleet++) {
      report(fleet, minutes);
    }
  }

  /** Polls the fleets in turn, until that has made about so many events. */
  void poll(int events) {
    for (int i = 0; i < events / EVENTS_PER_POLL; i++) {
      report(nextFleet, 1);
      nextFleet = (nextFleet + 1) % fleets;
    }
  }

  private void report(int fleet, int minutes) {
    List<CapacityPoll> polls = new ArrayList<>();
    List<MetricPoint> points = new ArrayList<>();
    List<Activity> activities = new ArrayList<>();
    for (int i = 0; i < minutes; i++) {
      int minute = reported[fleet]++;
      Instant time = start.plus(Duration.ofMinutes(minute));
      // Every fleet begins calm, and they fall out of step by beginning to cycle one after another.
      int phase = Math.max(0, minute + RISE - 2 - fleet % CYCLE) % CYCLE;
      int desired = phase > RISE + 1 && phase <= SCALE_IN ? 4 : 2;
      polls.add(new CapacityPoll(time, desired, phase >= ARRIVAL ? desired : 2));
      points.add(
          new MetricPoint(Signal.LOAD, time, 60, phase >= RISE && phase < ARRIVAL ? 9.0 : 3.0));
      if (phase == RISE + 1 || phase == SCALE_IN) {
        planted += phase == SCALE_IN ? 0 : 1;
        activities.add(activity(time.plusSeconds(LAG_SECONDS - 60), desired, 6 - desired));
      }
    }
    FleetId id = new FleetId("live", "", "us-east-1", "endpoint/e" + fleet + "/variant/AllTraffic");
    Instant now = start.plus(Duration.ofMinutes(reported[fleet]));
    sink.send(
        Topics.CAPACITY,
        CapacityReport.newBuilder()
            .setFleet(id)
            .setPolls(polls)
            .setPolicy(POLICY)
            .setReportsActivities(true)
            .setReportsMetrics(true)
            .setCompleteThrough(now)
            .build());
    sink.send(Topics.METRICS, new MetricReport(id, now, points, now));
    sink.send(Topics.ACTIVITIES, new ActivityReport(id, now, activities, List.of(), now));
  }

  private static Activity activity(Instant time, int from, int to) {
    return Activity.newBuilder()
        .setActivityId(time.toString())
        .setTime(time)
        .setTrigger(Trigger.POLICY)
        .setStatus(ActivityStatus.SUCCESSFUL)
        .setPreviousDesired(from)
        .setDesired(to)
        .build();
  }
}
