package io.fleetwatch.streams.lag.alerts;

import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.lag.FleetStatus;
import io.fleetwatch.schemas.state.CapacityWatch;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.LoadSilence;
import io.fleetwatch.streams.lag.rules.Overload;
import io.fleetwatch.streams.lag.rules.Policy;
import io.fleetwatch.streams.lag.rules.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the alert rules see of a fleet at one moment.
 *
 * @param episode the latest
 * @param isStale whether facts have arrived since that episode was derived
 * @param now the wall clock; all but silence goes by the fleet's own polls
 */
public record FleetView(
    Timeline timeline,
    FleetStatus status,
    @Nullable TrackedEpisode episode,
    boolean isStale,
    @Nullable CapacityWatch watch,
    LoadSilence.Metrics metrics,
    Polling polling,
    Instant now) {

  /**
   * What has been heard from the fleet's poller, by the broker's clock.
   *
   * @param interval null if no poller has promised polls
   */
  public record Polling(
      @Nullable Duration interval,
      boolean isRetired,
      Instant pollHeard,
      Instant anythingHeard,
      List<PromisedTopic> promised) {

    Duration threeIntervals() {
      return interval == null ? Duration.ZERO : interval.multipliedBy(3);
    }
  }

  /** A topic that the poller sends beside its polls. */
  public record PromisedTopic(Topic<?> topic, Instant silentSince, Instant promisedSince) {}

  Instant polled() {
    CapacityPoll poll = status.getLastPoll();
    return poll == null ? Instants.BEGINNING : poll.getTime();
  }

  Policy policy() {
    return new Policy(status.getPolicy(), null);
  }

  Overload overload() {
    return Overload.at(timeline, polled());
  }
}
