package io.fleetwatch.streams.lag.alerts;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.state.CapacityWatch;
import io.fleetwatch.streams.lag.rules.Polls;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows a fleet's polls, to tell for how long each kind of trouble has lasted. */
public final class CapacityWatches {
  /** Longer than a policy waits to ask again. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /** The replicas that a change of the count adds exist within this time, if they ever will. */
  private static final Duration CREATION = Duration.ofSeconds(30);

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
    CapacityWatch next;
    if (poll.getCurrent() == null || poll.getDesired() == null) {
      next = CapacityWatch.newBuilder(watch).build();
    } else if (Polls.isShort(poll)) {
      next = whileShort(watch, previous, poll);
    } else {
      next = whileWhole(watch, poll);
    }
    // Replicas that are all still starting have no metrics, which is no fault of the autoscaler's.
    boolean starting = Objects.equals(poll.getCurrent(), 0) && Polls.isShort(poll);
    next.setBlindSince(
        isBlind(poll) && !starting
            ? requireNonNullElse(watch.getBlindSince(), poll.getTime())
            : null);
    return next;
  }

  /** A shortfall that ends with nothing having arrived is remembered, in case it comes back. */
  private static CapacityWatch whileWhole(CapacityWatch watch, CapacityPoll poll) {
    CapacityWatch next = new CapacityWatch();
    int current = requireNonNull(poll.getCurrent());
    Instant withdrawn = requireNonNullElse(watch.getWithdrawnAt(), poll.getTime());
    if (watch.getUnmetSince() != null
        && current <= watch.getMostInService()
        && withdrawn.plus(LONGEST_PAUSE).isAfter(poll.getTime())) {
      next.setUnmetSince(watch.getUnmetSince());
      next.setWithdrawnAt(withdrawn);
      next.setMostInService(current);
      next.setFewestInService(Math.min(current, watch.getFewestInService()));
    }
    return next;
  }

  private static CapacityWatch whileShort(
      CapacityWatch watch, CapacityPoll previous, CapacityPoll poll) {
    Instant time = poll.getTime();
    int current = requireNonNull(poll.getCurrent());
    Integer byScaling = updatedByScaling(watch, previous, poll);
    // A rolling deploy may keep the count in service level from start to end.
    boolean rollsOn = byScaling != null && updated(poll) > byScaling;
    boolean deploys = deployBegins(previous, poll);
    boolean isNew = watch.getUnmetSince() == null;
    boolean progress = isNew || rollsOn || current > watch.getMostInService();
    // Replicas that come back after a loss are progress, but only once: a crash loop is not.
    boolean isLowest = isNew || rollsOn || current < watch.getFewestInService();

    CapacityWatch next = new CapacityWatch();
    next.setUnmetSince(progress ? time : watch.getUnmetSince());
    next.setStalledSince(
        progress || deploys ? time : requireNonNullElse(watch.getStalledSince(), time));
    next.setFewestInService(isLowest ? current : watch.getFewestInService());
    next.setMostInService(progress || isLowest ? current : watch.getMostInService());
    next.setUpdatedByScaling(rollsOn || deploys ? (Integer) updated(poll) : byScaling);
    next.setScaledAt(scaledBy(previous, poll) != 0 ? time : watch.getScaledAt());
    if (current == 0) {
      next.setDownSince(
          watch.getDownSince() == null && wasServing(previous) ? time : watch.getDownSince());
    }
    return next;
  }

  private static boolean isBlind(CapacityPoll poll) {
    return poll.getReason() == AutoscalerReason.METRIC_UNAVAILABLE
        || poll.getReason() == AutoscalerReason.CANNOT_SCALE;
  }

  /** Replicas that a scale-out adds are on the newest version too, perhaps a poll later. */
  private static @Nullable Integer updatedByScaling(
      CapacityWatch watch, CapacityPoll previous, CapacityPoll poll) {
    Instant scaledAt = watch.getScaledAt();
    Integer known =
        scaledAt != null && scaledAt.plus(CREATION).isAfter(previous.getTime())
            ? watch.getUpdatedByScaling()
            : null;
    if (previous.getUpdated() == null
        || previous.getDesired() == null
        || poll.getUpdated() == null) {
      return null;
    }
    int scaled = requireNonNullElse(known, updated(previous)) + scaledBy(previous, poll);
    int unmoved = Math.min(updated(previous), updated(poll));
    return Math.min(requireNonNull(poll.getDesired()), Math.max(scaled, unmoved));
  }

  /** Fewer are on the newest version than a scale-in explains. */
  private static boolean deployBegins(CapacityPoll previous, CapacityPoll poll) {
    int scaledIn = Math.max(0, -scaledBy(previous, poll));
    return previous.getUpdated() != null
        && previous.getDesired() != null
        && poll.getUpdated() != null
        && updated(poll) < updated(previous) - scaledIn;
  }

  /** Those that a scale-in has yet to stop are left out. */
  private static int updated(CapacityPoll poll) {
    return Math.min(requireNonNullElse(poll.getUpdated(), 0), requireNonNull(poll.getDesired()));
  }

  private static int scaledBy(CapacityPoll previous, CapacityPoll poll) {
    int desired = requireNonNull(poll.getDesired());
    return desired - requireNonNullElse(previous.getDesired(), desired);
  }

  /** One that was on its way to zero and is wanted again is waking, not down. */
  private static boolean wasServing(CapacityPoll poll) {
    return requireNonNullElse(poll.getCurrent(), 0) > 0
        && requireNonNullElse(poll.getDesired(), 1) > 0;
  }
}
