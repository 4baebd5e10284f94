package io.fleetwatch.app.study;

import io.fleetwatch.producers.EventSink;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.producers.recordings.Reports;
import io.fleetwatch.producers.recordings.Shipment;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.ActivityReport;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.RequestReport;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.streams.lag.ReportCheck;
import io.fleetwatch.streams.plumbing.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;

/**
 * Recordings on their way into the topics. Their namespace ends in a hash of their facts, so the
 * same facts imported again change nothing, and corrected files never mix with the earlier ones.
 */
public final class StudyImport {
  private final String namespace;
  private final List<Recording> recordings;

  public StudyImport(String name, List<Recording> recordings) {
    String own = name + "-" + RecordingDigest.of(recordings);
    this.namespace = own;
    this.recordings =
        recordings.stream().map(recording -> recording.as(own, recording.runs())).toList();
  }

  /** Names the first fleet with a row that would become a dead letter, and says why. */
  public static Optional<String> firstRefusal(List<Recording> recordings, Instant now) {
    for (Recording recording : recordings) {
      for (SpecificRecord report : Reports.of(recording.as("import", recording.runs()))) {
        Optional<Rejection> rejection = ReportCheck.of(report, now);
        if (rejection.isPresent()) {
          return Optional.of(
              "a row of "
                  + FleetNames.describe(recording.fleet())
                  + ": "
                  + rejection.get().detail());
        }
      }
    }
    return Optional.empty();
  }

  public String namespace() {
    return namespace;
  }

  /**
   * Returns once Kafka has everything. An import that fails midway settles nothing, and can be run
   * again.
   */
  public void publish(EventSink sink) {
    Shipment shipment = new Shipment(sink);
    for (Recording recording : recordings) {
      FleetId fleet = recording.fleet();
      Instant end = recording.end();
      shipment
          .add(Topics.RUNS, Reports.runs(fleet, recording.runs(), end))
          .add(
              Topics.ACTIVITIES,
              Reports.activities(fleet, recording.activities(), recording.transitions(), end))
          .add(Topics.METRICS, Reports.metrics(fleet, recording.points(), end))
          .add(Topics.REQUESTS, Reports.requests(fleet, recording.tallies()))
          .add(Topics.CAPACITY, Reports.capacity(fleet, recording.polls()));
    }
    shipment.await();
    recordings.forEach(recording -> markComplete(shipment, recording));
    shipment.await();
  }

  private static void markComplete(Shipment shipment, Recording recording) {
    FleetId fleet = recording.fleet();
    Instant end = recording.end();
    // Well past the last fact, so that every deadline that runs from one has passed.
    Instant through = end.plus(Duration.ofDays(2));
    shipment
        .add(
            Topics.RUNS,
            List.of(
                RunReport.newBuilder()
                    .setFleet(fleet)
                    .setObservedAt(end)
                    .setCompleteThrough(through)
                    .build()))
        .add(
            Topics.ACTIVITIES,
            List.of(
                ActivityReport.newBuilder()
                    .setFleet(fleet)
                    .setObservedAt(end)
                    .setCompleteThrough(through)
                    .build()))
        .add(
            Topics.METRICS,
            List.of(
                MetricReport.newBuilder()
                    .setFleet(fleet)
                    .setObservedAt(end)
                    .setCompleteThrough(through)
                    .build()))
        .add(
            Topics.REQUESTS,
            List.of(RequestReport.newBuilder().setFleet(fleet).setCompleteThrough(through).build()))
        .add(
            Topics.CAPACITY,
            List.of(
                CapacityReport.newBuilder().setFleet(fleet).setCompleteThrough(through).build()));
  }
}
