package io.fleetwatch.app.runs;

import io.fleetwatch.app.cluster.Cluster;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.producers.recordings.BadInput;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.streams.lag.Admission;
import io.fleetwatch.streams.lag.state.LagSettings;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.KafkaException;

/** Follows the fleet topics, so as to refuse a row that the topology would not take. */
final class DeadLetterGuard implements AutoCloseable {
  private final Admission admission;
  private final Clock clock;
  private final Follower follower;

  DeadLetterGuard(Cluster cluster, LagSettings settings, Clock clock) {
    Admission known = new Admission(settings);
    Follower topics = new Follower(cluster, "newest-facts");
    Instant since = clock.instant().minus(settings.retention());
    for (var topic :
        List.of(Topics.CAPACITY, Topics.METRICS, Topics.REQUESTS, Topics.RUNS, Topics.ACTIVITIES)) {
      topics.on(
          topic,
          since,
          entry -> {
            if (entry.value() != null) {
              known.note(entry.value(), entry.received());
            }
          });
    }
    this.admission = known;
    this.clock = clock;
    this.follower = topics.start();
  }

  /**
   * Throws {@link BadInput} if any report would be refused. Reading the topics may take a while
   * after a start, and only old rows have to wait for it.
   */
  void check(List<? extends SpecificRecord> reports) {
    Instant now = clock.instant();
    for (SpecificRecord report : reports) {
      if (!follower.caughtUp() && !admission.isRecent(report, now)) {
        throw new KafkaException("Fleetwatch is still finding out how old a row may be.");
      }
      var rejection = admission.check(report, now);
      if (rejection.isPresent()) {
        throw new BadInput(rejection.get().detail());
      }
    }
  }

  /** Counts these at once, since the next POST may come before the follower has seen them. */
  void sent(List<? extends SpecificRecord> reports) {
    Instant now = clock.instant();
    admission.forgetIdle(now);
    reports.forEach(report -> admission.note(report, now));
  }

  @Override
  public void close() {
    follower.close();
  }
}
