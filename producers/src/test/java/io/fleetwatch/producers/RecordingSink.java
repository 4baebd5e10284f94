package io.fleetwatch.producers;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.CapacityReport;
import io.fleetwatch.schemas.fleets.MetricPoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.specific.SpecificRecord;

/** Keeps what is published, and can be made to refuse it or to keep its senders waiting. */
public final class RecordingSink implements EventSink {
  private final List<SpecificRecord> events = new CopyOnWriteArrayList<>();
  public volatile boolean down;

  /** Nothing is acknowledged before this completes. */
  public volatile CompletableFuture<Void> reachable = CompletableFuture.completedFuture(null);

  /** Sending blocks until this completes, as a producer's does while it lacks metadata. */
  public volatile CompletableFuture<Void> accepting = CompletableFuture.completedFuture(null);

  @Override
  public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, T event) {
    if (down) {
      return CompletableFuture.failedFuture(new IllegalStateException("The broker is down"));
    }
    accepting.join();
    return reachable.thenRun(() -> events.add(event));
  }

  /** What was read. Reports that a poll failed are in {@link #failedPolls}. */
  public <T extends SpecificRecord> List<T> all(Topic<T> topic) {
    return events.stream()
        .filter(event -> !isFailedPoll(event))
        .filter(topic.type()::isInstance)
        .map(topic.type()::cast)
        .toList();
  }

  public List<CapacityReport> failedPolls() {
    return events.stream()
        .filter(event -> isFailedPoll(event))
        .map(CapacityReport.class::cast)
        .toList();
  }

  private static boolean isFailedPoll(Object event) {
    return event instanceof CapacityReport report && report.getFailure() != null;
  }

  public <T extends SpecificRecord> T last(Topic<T> topic) {
    List<T> all = all(topic);
    return all.get(all.size() - 1);
  }

  public List<MetricPoint> points() {
    return all(Topics.METRICS).stream().flatMap(report -> report.getPoints().stream()).toList();
  }

  public List<Activity> activities() {
    return all(Topics.ACTIVITIES).stream().flatMap(r -> r.getActivities().stream()).toList();
  }

  public List<CapacityPoll> polls() {
    return all(Topics.CAPACITY).stream().flatMap(report -> report.getPolls().stream()).toList();
  }
}
