package io.fleetwatch.producers.fleets;

import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.MetricReport;
import io.fleetwatch.schemas.fleets.Signal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The points published for one fleet that may yet be revised, so that only changes go out. */
public final class MetricLedger {
  private static final int PER_REPORT = 2000;

  private record Bucket(Signal signal, @Nullable String rule, Instant time) {
    Bucket(MetricPoint point) {
      this(point.getSignal(), point.getRule(), point.getTime());
    }
  }

  private final FleetId fleet;
  private final Map<Bucket, MetricPoint> open = new HashMap<>();
  private @Nullable Instant complete;

  MetricLedger(FleetId fleet) {
    this.fleet = fleet;
  }

  /** Where the next read begins, given the mark that it is to end with. */
  public synchronized Instant resumeAt(Instant nextMark, Instant now) {
    return complete == null ? nextMark : Published.withinBackfill(complete, now);
  }

  /**
   * Publishes those of the points that are new or revised.
   *
   * @param mark null if the read was incomplete
   */
  public void publish(
      List<MetricPoint> read, @Nullable Instant mark, Instant now, ReportPublisher outbox) {
    List<MetricPoint> changed = changed(read);
    if (mark != null || !changed.isEmpty()) {
      outbox.publish(
          Topics.METRICS,
          changed,
          PER_REPORT,
          (points, last) ->
              MetricReport.newBuilder()
                  .setFleet(fleet)
                  .setObservedAt(now)
                  .setPoints(points)
                  .setCompleteThrough(last ? mark : null)
                  .build(),
          this::remember);
    }
  }

  synchronized void remember(MetricReport report) {
    report.getPoints().forEach(point -> open.put(new Bucket(point), point));
    complete = Published.advance(complete, report.getCompleteThrough(), report.getObservedAt());
    Instant oldest =
        Published.withinBackfill(
            complete == null ? Instant.EPOCH : complete, report.getObservedAt());
    open.keySet().removeIf(bucket -> bucket.time().isBefore(oldest));
  }

  private synchronized List<MetricPoint> changed(List<MetricPoint> read) {
    return read.stream().filter(point -> !point.equals(open.get(new Bucket(point)))).toList();
  }
}
