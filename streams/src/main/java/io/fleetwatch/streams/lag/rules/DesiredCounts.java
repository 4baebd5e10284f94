package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.Trigger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reconciles polls with activities into one account of the desired count, and who moved it. */
public final class DesiredCounts {
  /** An activity may be stamped this long after a poll that already shows its count. */
  public static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

  /** An activity may take this long to show in polls and still explain a rise. */
  private static final Duration SLOWEST_EFFECT = Duration.ofMinutes(1);

  private static final Duration STALE_FOR = Duration.ofSeconds(30);

  /** Reading starts this early, so that stale polls at the start of a stretch are recognised. */
  private static final Duration WARM_UP = Duration.ofMinutes(2);

  /** What a step is evidence of. */
  enum Cause {
    /** An activity of the policy's. */
    POLICY,
    /** An activity of a schedule, a new minimum or a person. */
    OUTSIDE,
    /** A poll that shows a rise which no activity explains. It counts as the policy's. */
    UNEXPLAINED,
    /** A poll that shows a rise just before the activity that explains it. */
    FORESHADOWED,
    /** Any other poll that is not stale. */
    POLL
  }

  /**
   * One piece of evidence about the desired count.
   *
   * @param earliest the earliest that the change may have happened: for a poll, the poll before
   * @param previous the desired count until then, if known
   */
  public record Step(
      Instant time,
      Instant earliest,
      Cause cause,
      int desired,
      @Nullable Integer previous,
      @Nullable Activity activity) {

    /** A failed activity asks for a count without setting it. */
    boolean takesEffect() {
      return activity == null || activity.getStatus() != ActivityStatus.FAILED;
    }

    boolean wasRefused() {
      return activity != null
          && (activity.getStatus() == ActivityStatus.FAILED
              || activity.getStatus() == ActivityStatus.UNFULFILLED);
    }

    boolean raises() {
      return takesEffect() && (previous == null || desired > previous);
    }

    boolean isPolicys() {
      return cause == Cause.POLICY || cause == Cause.UNEXPLAINED;
    }
  }

  private final List<CapacityPoll> polls;
  private final List<Activity> activities;
  private final List<Activity> notScaled = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();
  private final List<Step> recentChanges = new ArrayList<>();
  private @Nullable Step inForce;
  private Instant previousPoll = Instants.BEGINNING;
  private int nextActivity;

  /** The account of {@code [from, to)}, which begins a little earlier. */
  public DesiredCounts(Timeline timeline, Instant from, Instant to) {
    Instant begin = readsFrom(timeline, from);
    polls = timeline.between(FactKind.POLL, begin, to);
    activities = new ArrayList<>();
    for (Activity activity : timeline.between(FactKind.ACTIVITY, begin, to.plus(CLOCK_SKEW))) {
      if (activity.getStatus() == ActivityStatus.NOT_SCALED) {
        notScaled.add(activity);
      } else if (activity.getDesired() != null) {
        activities.add(activity);
      }
    }
    for (CapacityPoll poll : polls) {
      addActivitiesBefore(poll.getTime().plusMillis(1));
      if (poll.getDesired() != null) {
        addPoll(poll.getTime(), poll.getDesired());
        previousPoll = poll.getTime();
      }
    }
    addActivitiesBefore(to);
  }

  /** The earliest fact that an account from {@code from} on needs. */
  public static Instant readsFrom(Timeline timeline, Instant from) {
    CapacityPoll anchor = timeline.before(FactKind.POLL, from.minus(WARM_UP));
    return anchor == null ? Instants.BEGINNING : anchor.getTime().minus(SLOWEST_EFFECT);
  }

  public List<Step> steps(Instant from, Instant to) {
    return steps.stream().filter(step -> within(step.time, from, to)).toList();
  }

  public List<CapacityPoll> polls(Instant from, Instant to) {
    return polls.stream().filter(poll -> within(poll.getTime(), from, to)).toList();
  }

  /** The desired count by the latest evidence at or before {@code time}. */
  public @Nullable Integer desiredAt(Instant time) {
    Integer desired = null;
    for (Step step : steps) {
      if (step.time.isAfter(time)) {
        break;
      }
      if (step.takesEffect()) {
        desired = step.desired;
      }
    }
    return desired;
  }

  /** Whether the source says that the policy fired and found the fleet at its maximum. */
  public boolean reportsMaximum(Instant from, Instant to) {
    return notScaled.stream()
        .anyMatch(
            activity ->
                within(activity.getTime(), from, to)
                    && String.valueOf(activity.getStatusMessage()).contains("AlreadyAtMax"));
  }

  private void addActivitiesBefore(Instant time) {
    while (nextActivity < activities.size()
        && activities.get(nextActivity).getTime().isBefore(time)) {
      Activity activity = activities.get(nextActivity++);
      Cause cause = activity.getTrigger() == Trigger.POLICY ? Cause.POLICY : Cause.OUTSIDE;
      Instant at = activity.getTime();
      int desired = requireNonNull(activity.getDesired());
      Step step = new Step(at, at, cause, desired, countBefore(activity), activity);
      add(step);
      if (step.takesEffect()) {
        recentChanges.add(step);
      }
    }
  }

  private @Nullable Integer countBefore(Activity activity) {
    if (activity.getPreviousDesired() != null || inForce == null) {
      return activity.getPreviousDesired();
    }
    return inForce.cause == Cause.FORESHADOWED && names(activity, inForce.desired)
        ? inForce.previous
        : Integer.valueOf(inForce.desired);
  }

  private void addPoll(Instant time, int desired) {
    Integer previous = inForce == null ? null : inForce.desired;
    recentChanges.removeIf(change -> change.time.plus(STALE_FOR).isBefore(time));
    boolean stale =
        previous != null
            && desired != previous
            && recentChanges.stream()
                .anyMatch(change -> change.previous != null && change.previous == desired);
    if (!stale) {
      Cause cause = previous != null && desired > previous ? explain(time, desired) : Cause.POLL;
      add(new Step(time, previousPoll, cause, desired, previous, null));
    }
  }

  private Cause explain(Instant time, int desired) {
    Instant latest = time.plus(CLOCK_SKEW);
    for (int i = nextActivity; i < activities.size(); i++) {
      if (activities.get(i).getTime().isAfter(latest)) {
        break;
      }
      if (names(activities.get(i), desired)) {
        return Cause.FORESHADOWED;
      }
    }
    Instant earliest = previousPoll.minus(SLOWEST_EFFECT);
    for (int i = nextActivity - 1; i >= 0 && !activities.get(i).getTime().isBefore(earliest); i--) {
      if (names(activities.get(i), desired)) {
        return Cause.POLL;
      }
    }
    return Cause.UNEXPLAINED;
  }

  private void add(Step step) {
    steps.add(step);
    if (step.takesEffect()) {
      inForce = step;
    }
  }

  private static boolean names(Activity activity, int count) {
    return Integer.valueOf(count).equals(activity.getDesired());
  }

  private static boolean within(Instant time, Instant from, Instant to) {
    return !time.isBefore(from) && time.isBefore(to);
  }
}
