package io.fleetwatch.streams.lag.alerts;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.state.CapacityWatch;
import io.fleetwatch.streams.lag.rules.Polls;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows a fleet's polls, to tell for how long each kind of trouble has lasted. */
public final class CapacityWatches {
  private CapacityWatches() {}

  /** The watch after a newer poll. What happened in a long gap is unknown, so it starts afresh. */
  public static CapacityWatch next(
      @Nullable CapacityWatch watch, @Nullable CapacityPoll previous, CapacityPoll poll) {
    if (watch == null
        || previous == null
        || previous.getTime().plus(Polls.LONGEST_GAP.multipliedBy(2)).isBefore(poll.getTime())) {
      return after(new CapacityWatch(), poll, poll);
    }
    return after(watch, previous, poll);
  }

  private static CapacityWatch after(
      CapacityWatch watch, CapacityPoll previous, CapacityPoll poll) {
    Instant time = poll.getTime();
    Integer current = poll.getCurrent();
    Integer desired = poll.getDesired();
    // Replicas that are all still starting have no metrics, which is no fault of the autoscaler's.
    boolean starting = Objects.equals(current, 0) && Polls.isShort(poll);
    Instant blindSince =
        isBlind(poll) && !starting ? requireNonNullElse(watch.getBlindSince(), time) : null;
    if (current == null || desired == null) {
      return new CapacityWatch(
          watch.getStalledSince(), watch.getMostInService(), watch.getDownSince(), blindSince);
    }
    if (current >= desired) {
      return new CapacityWatch(null, 0, null, blindSince);
    }
    boolean stalled = watch.getStalledSince() != null;
    boolean progress = !stalled || current > watch.getMostInService() || rollsOn(previous, poll);
    Instant downSince = null;
    if (current == 0) {
      downSince =
          watch.getDownSince() == null && wasServing(previous) ? time : watch.getDownSince();
    }
    return new CapacityWatch(
        progress ? time : watch.getStalledSince(),
        progress ? current : watch.getMostInService(),
        downSince,
        blindSince);
  }

  private static boolean isBlind(CapacityPoll poll) {
    return poll.getReason() == AutoscalerReason.METRIC_UNAVAILABLE
        || poll.getReason() == AutoscalerReason.CANNOT_SCALE;
  }

  /** A rolling deploy may keep the count in service level from start to end. */
  private static boolean rollsOn(CapacityPoll previous, CapacityPoll poll) {
    return previous.getUpdated() != null
        && poll.getUpdated() != null
        && poll.getUpdated() - previous.getUpdated()
            > Math.max(
                0,
                requireNonNull(poll.getDesired()) - requireNonNullElse(previous.getDesired(), 0));
  }

  /** One that was on its way to zero and is wanted again is waking, not down. */
  private static boolean wasServing(CapacityPoll poll) {
    return requireNonNullElse(poll.getCurrent(), 0) > 0
        && requireNonNullElse(poll.getDesired(), 1) > 0;
  }
}
