package io.fleetwatch.producers.recordings;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.RunReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;

/**
 * Packs facts into the reports that travel on the fleet topics, each well within a Kafka record.
 */
public final class Reports {
  private static final int NUMBERS_PER_REPORT = 500;
  private static final int TEXTS_PER_REPORT = 20;

  private Reports() {}

  /** All of a recording's facts, as observed at its end. */
  public static List<SpecificRecord> of(Recording recording) {
    FleetId fleet = recording.fleet();
    Instant end = recording.end();
    List<SpecificRecord> reports = new ArrayList<>(runs(fleet, recording.runs(), end));
    reports.addAll(capacity(fleet, recording.polls()));
    reports.addAll(requests(fleet, recording.tallies()));
    reports.addAll(metrics(fleet, recording.points(), end));
    reports.addAll(activities(fleet, recording.activities(), recording.transitions(), end));
    return reports;
  }

  public static List<RunReport> runs(FleetId fleet, List<Run> runs, Instant observedAt) {
    return parts(runs, TEXTS_PER_REPORT).stream()
        .map(
            part ->
                RunReport.newBuilder()
                    .setFleet(fleet)
                    .setObservedAt(observedAt)
                    .setRuns(part)
                    .build())
        .toList();
  }

  /** A policy holds from its report's earliest poll, so a poll that states one starts a report. */
  public static List<CapacityReport> capacity(FleetId fleet, List<Poll> polls) {
    List<CapacityReport> reports = new ArrayList<>();
    CapacityReport open = null;
    for (Poll poll : polls.stream().sorted(Comparator.comparing(Poll::time)).toList()) {
      if (open == null
          || open.getPolls().size() == NUMBERS_PER_REPORT
          || (poll.policy() != null && !poll.policy().equals(open.getPolicy()))) {
        open =
            CapacityReport.newBuilder()
                .setFleet(fleet)
                .setPolls(new ArrayList<>())
                .setPolicy(poll.policy())
                .build();
        reports.add(open);
      }
      open.getPolls().add(poll.counts());
    }
    return reports;
  }

  public static List<RequestReport> requests(FleetId fleet, List<RequestTally> tallies) {
    return parts(tallies, NUMBERS_PER_REPORT).stream()
        .map(part -> RequestReport.newBuilder().setFleet(fleet).setTallies(part).build())
        .toList();
  }

  public static List<MetricReport> metrics(
      FleetId fleet, List<MetricPoint> points, Instant observedAt) {
    return parts(points, NUMBERS_PER_REPORT).stream()
        .map(
            part ->
                MetricReport.newBuilder()
                    .setFleet(fleet)
                    .setObservedAt(observedAt)
                    .setPoints(part)
                    .build())
        .toList();
  }

  public static List<ActivityReport> activities(
      FleetId fleet,
      List<Activity> activities,
      List<AlarmTransition> transitions,
      Instant observedAt) {
    return Stream.concat(
            parts(activities, TEXTS_PER_REPORT).stream()
                .map(part -> ActivityReport.newBuilder().setActivities(part)),
            parts(transitions, TEXTS_PER_REPORT).stream()
                .map(part -> ActivityReport.newBuilder().setAlarmTransitions(part)))
        .map(report -> report.setFleet(fleet).setObservedAt(observedAt).build())
        .toList();
  }

  private static <T> List<List<T>> parts(List<T> all, int size) {
    return IntStream.iterate(0, from -> from < all.size(), from -> from + size)
        .mapToObj(from -> all.subList(from, Math.min(all.size(), from + size)))
        .toList();
  }
}
