package io.fleetwatch.app.runs;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.schemas.Keys;
import io.fleetwatch.schemas.Namespaces;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.fleets.FleetId;
import io.fleetwatch.schemas.fleets.RunReport;
import io.fleetwatch.schemas.lag.FleetStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The live fleets and their runs, as the topics tell them. */
final class LiveFleets implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final String runsTopic;
  private final Map<String, FleetStatus> statuses = new ConcurrentHashMap<>();
  private final RunBook book;

  /** By partition of the runs topic, the offset before which the book has everything. */
  private final Map<Integer, Long> read = new ConcurrentHashMap<>();

  private final Consumer<String, byte[]> offsets;
  private final Follower background;
  private final Follower onDemand;

  LiveFleets(Cluster cluster, int maxRuns) {
    this.book = new RunBook(maxRuns);
    this.runsTopic = cluster.wire().name(Topics.RUNS);
    this.offsets = cluster.consumer("run-offsets", Map.of());
    this.onDemand = new Follower(cluster, "run-marks").on(Topics.RUNS, this::note);
    this.background =
        new Follower(cluster, "live-fleets")
            .on(Topics.RUNS, this::note)
            .on(
                Topics.FLEET_STATUS,
                entry -> statuses.compute(entry.key(), (key, old) -> ifLive(entry.value())))
            .start();
  }

  boolean caughtUp() {
    return background.caughtUp();
  }

  /** Has every mark that Kafka has now, since one run's marks may go to different instances. */
  synchronized RunBook currentRuns() {
    List<TopicPartition> partitions =
        offsets.partitionsFor(runsTopic, PATIENCE).stream()
            .map(p -> new TopicPartition(runsTopic, p.partition()))
            .toList();
    Map<TopicPartition, Long> ends = offsets.endOffsets(partitions, PATIENCE);
    if (ends.entrySet().stream()
        .anyMatch(end -> end.getValue() > read.getOrDefault(end.getKey().partition(), 0L))) {
      onDemand.readToEnd();
      ends.forEach((partition, end) -> read.merge(partition.partition(), end, Math::max));
    }
    return book;
  }

  Stream<FleetId> ids() {
    return Stream.concat(
        statuses.values().stream().map(FleetStatus::getFleet), book.fleets().stream());
  }

  Optional<FleetStatus> status(FleetId fleet) {
    return Optional.ofNullable(statuses.get(Keys.of(fleet)));
  }

  @Override
  public void close() {
    background.close();
    onDemand.close();
    synchronized (this) {
      offsets.close();
    }
  }

  private void note(CommittedRecord<RunReport> entry) {
    RunReport report = entry.value();
    if (report != null && isLive(report.getFleet())) {
      book.add(report);
    }
    read.merge(entry.partition(), entry.offset() + 1, Math::max);
  }

  private static @Nullable FleetStatus ifLive(@Nullable FleetStatus status) {
    return status != null && isLive(status.getFleet()) ? status : null;
  }

  private static boolean isLive(FleetId fleet) {
    return Namespaces.isLive(fleet);
  }
}
