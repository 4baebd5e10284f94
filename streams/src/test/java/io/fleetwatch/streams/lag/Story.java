package io.fleetwatch.streams.lag;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.schemas.fleets.Trigger;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** Writes one fleet's reports. Times are seconds from {@link #ZERO}. */
final class Story {
  static final Instant ZERO = Instant.parse("2026-03-10T09:00:00Z");
  static final double HIGH = 50;
  static final double LOW = 1;

  /** A report, and when a live source would send it. */
  record Told(int at, SpecificRecord report) {}

  final FleetId fleet;
  final FleetPolicy policy = FleetPolicy.newBuilder().setLoadThreshold(10.0).build();
  private final List<Told> told = new ArrayList<>();
  private boolean polled;

  Story() {
    this("live", "chat");
  }

  Story(String namespace, String resource) {
    fleet = FleetId.newBuilder().setNamespace(namespace).setResource(resource).build();
  }

  static Instant at(long second) {
    return ZERO.plusSeconds(second);
  }

  /** From here on, polls come from a poller: with marks, and with metrics to be waited for. */
  Story polled() {
    polled = true;
    return this;
  }

  Story policy(Consumer<FleetPolicy> change) {
    change.accept(policy);
    return this;
  }

  /** A poll every 10 s in {@code [from, to)}. */
  Story polls(int from, int to, Integer desired, Integer current) {
    return polls(from, to, desired, current, poll -> {});
  }

  Story polls(int from, int to, Integer desired, Integer current, Consumer<CapacityPoll> detail) {
    for (int t = from; t < to; t += 10) {
      CapacityPoll poll = new CapacityPoll(at(t), desired, current);
      detail.accept(poll);
      tell(
          t,
          CapacityReport.newBuilder()
              .setFleet(fleet)
              .setPolls(List.of(poll))
              .setPolicy(FleetPolicy.newBuilder(policy).build())
              .setPollIntervalSeconds(polled ? 10 : null)
              .setReportsMetrics(polled)
              .setCompleteThrough(polled ? at(t) : null)
              .build());
    }
    return this;
  }

  Story load(int from, int to, double value) {
    return buckets(Signal.LOAD, from, to, value, 120);
  }

  /** A bucket each minute in {@code [from, to)}, read {@code delay} seconds after its start. */
  Story buckets(Signal signal, int from, int to, double value, int delay) {
    for (int t = from; t < to; t += 60) {
      tell(
          t + delay,
          MetricReport.newBuilder()
              .setFleet(fleet)
              .setObservedAt(at(t + delay))
              .setPoints(List.of(new MetricPoint(signal, at(t), 60, value)))
              .setCompleteThrough(polled ? at(t - 300) : null)
              .build());
    }
    return this;
  }

  /** Buckets from a pattern such as {@code HHL-}: high, low or missing. Each is read as it ends. */
  Story pattern(Signal signal, int from, int width, String pattern) {
    for (int i = 0; i < pattern.length(); i++) {
      if (pattern.charAt(i) != '-') {
        point(
            new MetricPoint(
                signal, at(from + (long) i * width), width, pattern.charAt(i) == 'H' ? HIGH : LOW));
      }
    }
    return this;
  }

  Story point(MetricPoint point) {
    Instant end = Instants.endOf(point);
    return tell(
        (int) Instants.seconds(ZERO, end), new MetricReport(fleet, end, List.of(point), null));
  }

  /** The live rules, after all that a live source would have sent before this time. */
  LagPlayback played(int until) {
    LagPlayback playback = new LagPlayback(LagSettings.DEFAULTS);
    told().stream()
        .filter(t -> t.at() < until)
        .forEach(t -> playback.deliver(t.report(), at(t.at())));
    return playback;
  }

  Story asks(int time, int desired) {
    return activity(time, desired, Trigger.POLICY, ActivityStatus.SUCCESSFUL);
  }

  Story activity(int time, Integer desired, Trigger trigger, ActivityStatus status) {
    Activity activity =
        Activity.newBuilder()
            .setActivityId("a" + time)
            .setTime(at(time))
            .setTrigger(trigger)
            .setStatus(status)
            .setDesired(desired)
            .setStatusMessage(status == ActivityStatus.FAILED ? "ResourceLimitExceeded" : null)
            .build();
    return tell(time, activities(time).setActivities(List.of(activity)).build());
  }

  Story alarm(int time) {
    List<AlarmTransition> fired = List.of(new AlarmTransition("high", at(time), true));
    return tell(time, activities(time).setAlarmTransitions(fired).build());
  }

  Story tally(int time, long total, long breached) {
    List<RequestTally> tallies = List.of(new RequestTally(at(time), total, breached));
    return tell(time, RequestReport.newBuilder().setFleet(fleet).setTallies(tallies).build());
  }

  Story mark(int time, Run.Builder run) {
    return tell(time, new RunReport(fleet, at(time), List.of(run.build()), null));
  }

  /** A run of 1,200 s with its spike after 300 s. */
  static Run.Builder run(String config, String mix, int start) {
    return Run.newBuilder()
        .setRunId(config + "-" + mix + "-" + start)
        .setConfig(config)
        .setMix(mix)
        .setStart(at(start))
        .setSpike(at(start + 300))
        .setEnd(at(start + 1200));
  }

  /** A whole trial that goes from 1 to {@code count} after {@code lag}, or never if that is 0. */
  Story trial(Run.Builder run, int lag, int provisioning, int count, int breachedOf1000) {
    int start = (int) Instants.seconds(ZERO, run.getStart());
    int spike = start + 300;
    int end = start + 1200;
    mark(start, run).tally(spike, 1000, breachedOf1000);
    if (lag == 0) {
      return polls(start, end, 1, 1);
    }
    return polls(start, spike + lag, 1, 1)
        .asks(spike + lag, count)
        .polls(spike + lag, spike + lag + provisioning, count, 1)
        .polls(spike + lag + provisioning, end, count, count);
  }

  /** A capacity report with only a mark, as a poller sends when it retires a fleet. */
  Story bareMark(int time) {
    return tell(
        time, CapacityReport.newBuilder().setFleet(fleet).setCompleteThrough(at(time)).build());
  }

  /** Marks on all five topics. */
  Story complete(int through) {
    Instant mark = at(through);
    return tell(
            through, CapacityReport.newBuilder().setFleet(fleet).setCompleteThrough(mark).build())
        .tell(through, new MetricReport(fleet, ZERO, List.of(), mark))
        .tell(through, activities(0).setCompleteThrough(mark).build())
        .tell(through, new RunReport(fleet, ZERO, List.of(), mark))
        .tell(through, new RequestReport(fleet, List.of(), mark));
  }

  List<Told> told() {
    return told.stream().sorted(Comparator.comparingInt(Told::at)).toList();
  }

  List<SpecificRecord> reports() {
    return told().stream().map(Told::report).toList();
  }

  List<Episode> episodes() {
    return Recomputation.of(reports()).episodes();
  }

  List<Trial> trials() {
    return Recomputation.of(reports()).trials();
  }

  Ranking ranking() {
    return Recomputation.of(reports()).rankings().get(0);
  }

  private ActivityReport.Builder activities(int time) {
    return ActivityReport.newBuilder().setFleet(fleet).setObservedAt(at(time));
  }

  private Story tell(int at, SpecificRecord report) {
    told.add(new Told(at, report));
    return this;
  }
}
