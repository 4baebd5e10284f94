package io.fleetwatch.app.service;

import io.fleetwatch.app.UserError;
import io.fleetwatch.app.cluster.CommittedRecord;
import io.fleetwatch.app.cluster.Follower;
import io.fleetwatch.producers.fleets.FleetPollers;
import io.fleetwatch.producers.fleets.FleetSource;
import io.fleetwatch.producers.fleets.PollSchedule;
import io.fleetwatch.schemas.Topics;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** Polls the configured fleets, once it has read back where the last pollers left off. */
final class PollPart implements Part {
  private final Follower runs;
  private final Follower published;
  private final PollSchedule schedule;

  private PollPart(Services services, FleetPollers pollers) {
    Instant since = services.clock().instant().minus(FleetPollers.BACKFILL);
    this.runs =
        new Follower(services.cluster(), "poll-runs")
            .on(Topics.RUNS, values(pollers::recall))
            .start();
    this.published =
        new Follower(services.cluster(), "poll-resume")
            .on(Topics.METRICS, since, values(pollers::recall))
            .on(Topics.ACTIVITIES, since, values(pollers::recall))
            .on(Topics.CAPACITY, since, values(pollers::recall))
            .start();
    this.schedule = new PollSchedule(pollers, this::resumed);
  }

  static Part start(Services services) {
    List<FleetSource> sources = services.config().fleets().sources();
    if (sources.isEmpty()) {
      return Part.NONE;
    }
    FleetPollers pollers;
    try {
      pollers = new FleetPollers(sources, services.sink(), services.clock(), services.meters());
    } catch (IllegalArgumentException e) {
      throw new UserError("Can't poll: " + e.getMessage());
    }
    return new PollPart(services, pollers);
  }

  @Override
  public Optional<String> waitingFor() {
    return caughtUp() ? Optional.empty() : Optional.of("the pollers' earlier reports");
  }

  @Override
  public void close() {
    schedule.close();
    published.close();
    runs.close();
  }

  /** From here on the pollers keep their own account, and only runs are still followed. */
  private boolean resumed() {
    if (!caughtUp()) {
      return false;
    }
    published.close();
    return true;
  }

  private boolean caughtUp() {
    return runs.caughtUp() && published.caughtUp();
  }

  private static <T extends SpecificRecord> Consumer<CommittedRecord<T>> values(
      Consumer<T> handler) {
    return entry -> Optional.ofNullable(entry.value()).ifPresent(handler);
  }
}
