package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.ActivityStatus;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.fleets.Trigger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reconciles polls with activities into one account of the desired count, and who moved it. */
public final class DesiredCounts {
  /** An activity may be stamped this long after a poll that already shows its count. */
  static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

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
   * @param standing the count that a request must exceed from then on. A lower desired count brings
   *     it down only as replicas leave, since a scale-in may be overridden, and a new HPA reports
   *     0.
   * @param standingBefore the same until then, if known
   */
  record Step(
      Instant time,
      Instant earliest,
      Cause cause,
      int desired,
      @Nullable Integer previous,
      int standing,
      @Nullable Integer standingBefore,
      @Nullable Activity activity) {

    /** A failed activity asks for a count without setting it. */
    boolean takesEffect() {
      return activity == null || activity.getStatus() != ActivityStatus.FAILED;
    }

    /** Whether it asks for more than was there, rather than for keeping what had not yet gone. */
    boolean addsCapacity() {
      return raises()
          && (previous == null
              || standingBefore == null
              || desired > standingBefore
              || previous >= standingBefore);
    }

    boolean raises() {
      return takesEffect() && (previous == null || desired > previous);
    }

    boolean isPolicys() {
      return cause == Cause.POLICY || cause == Cause.UNEXPLAINED;
    }
  }

  private final Timeline timeline;
  private final List<CapacityPoll> polls;
  private final List<Activity> activities;
  private final List<Activity> notScaled = new ArrayList<>();
  private final List<Activity> retries = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();
  private final List<Step> recentChanges = new ArrayList<>();
  private @Nullable Step inForce;
  private Instant previousPoll = Instants.BEGINNING;
  private @Nullable Integer inService;
  private int nextActivity;

  /** The account of {@code [from, to)}, which begins a little earlier. */
  DesiredCounts(Timeline timeline, Instant from, Instant to) {
    this.timeline = timeline;
    Instant begin = readsFrom(timeline, from);
    polls = timeline.between(FactKind.POLL, begin, to);
    activities = new ArrayList<>();
    for (Activity activity : timeline.between(FactKind.ACTIVITY, begin, to.plus(CLOCK_SKEW))) {
      if (activity.getStatus() == ActivityStatus.NOT_SCALED) {
        notScaled.add(activity);
      } else if (activity.getTrigger() == Trigger.RETRY) {
        retries.add(activity);
      } else if (activity.getDesired() != null) {
        activities.add(activity);
      }
    }
    for (CapacityPoll poll : polls) {
      addActivitiesBefore(poll.getTime().plusMillis(1));
      inService = poll.getCurrent();
      if (poll.getDesired() != null) {
        addPoll(poll.getTime(), poll.getDesired());
        previousPoll =
            Instants.plus(poll.getTime(), -requireNonNullElse(poll.getAgeSeconds(), 0.0));
      }
    }
    addActivitiesBefore(to);
  }

  /** The earliest fact that an account from {@code from} on needs. */
  public static Instant readsFrom(Timeline timeline, Instant from) {
    CapacityPoll anchor = timeline.before(FactKind.POLL, from.minus(WARM_UP));
    return anchor == null ? Instants.BEGINNING : anchor.getTime().minus(SLOWEST_EFFECT);
  }

  /** Whether the platform failed a request that polls showed between these times. */
  public static boolean anyRefused(Timeline timeline, Instant from, Instant to) {
    return timeline.between(FactKind.ACTIVITY, from.minus(SLOWEST_EFFECT), to).stream()
        .anyMatch(DesiredCounts::isRefused);
  }

  static boolean isRefused(Activity activity) {
    return activity.getStatus() == ActivityStatus.FAILED
        || activity.getStatus() == ActivityStatus.UNFULFILLED;
  }

  List<Step> steps(Instant from, Instant to) {
    return Instants.slice(steps, Step::time, from, to);
  }

  List<CapacityPoll> polls(Instant from, Instant to) {
    return Instants.slice(polls, CapacityPoll::getTime, from, to);
  }

  /** The platform's launches of what was desired already. */
  List<Activity> retries(Instant from, Instant to) {
    return Instants.slice(retries, Activity::getTime, from, to);
  }

  /** The count to exceed, by the latest evidence at or before {@code time}. */
  @Nullable Integer standingAt(Instant time) {
    Integer standing = null;
    for (Step step : steps(Instant.MIN, time.plusMillis(1))) {
      if (step.takesEffect()) {
        standing = step.standing;
      }
    }
    return standing;
  }

  /** Why the policy last fired and asked for nothing, in the source's words. */
  @Nullable String lastDeclined(Instant from, Instant to) {
    List<Activity> declined = Instants.slice(notScaled, Activity::getTime, from, to);
    return declined.isEmpty() ? null : declined.get(declined.size() - 1).getStatusMessage();
  }

  /** Whether the source says that the policy fired and found the fleet at its maximum. */
  boolean reportsMaximum(Instant from, Instant to) {
    return Instants.slice(notScaled, Activity::getTime, from, to).stream()
        .anyMatch(activity -> String.valueOf(activity.getStatusMessage()).contains("AlreadyAtMax"));
  }

  private void addActivitiesBefore(Instant time) {
    while (nextActivity < activities.size()
        && activities.get(nextActivity).getTime().isBefore(time)) {
      Activity activity = activities.get(nextActivity++);
      Cause cause = isPolicys(activity) ? Cause.POLICY : Cause.OUTSIDE;
      Instant at = activity.getTime();
      int desired = requireNonNull(activity.getDesired());
      Step step = step(at, at, cause, desired, countBefore(activity), activity);
      add(step);
      if (step.takesEffect()) {
        recentChanges.add(step);
      }
    }
  }

  /** Only a call to the API needs the policy in force to be looked up. */
  private boolean isPolicys(Activity activity) {
    if (activity.getTrigger() != Trigger.OTHER) {
      return activity.getTrigger() == Trigger.POLICY;
    }
    Instant at = activity.getTime();
    List<RunWindow> covering = RunWindow.between(timeline, at, at.plusMillis(1));
    Run run = covering.isEmpty() ? null : covering.get(0).run();
    return new Policy(timeline.policyAt(at), run).isBehind(activity);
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
      Cause cause = Cause.POLL;
      if (previous != null && desired > previous) {
        cause = explain(time, desired);
      } else if (inForce != null
          && inForce.cause == Cause.FORESHADOWED
          && desired == inForce.desired
          && isAboutToBeNamed(time, desired)) {
        cause = Cause.FORESHADOWED;
      }
      add(step(time, previousPoll, cause, desired, previous, null));
    }
  }

  private boolean isAboutToBeNamed(Instant time, int desired) {
    Instant latest = time.plus(CLOCK_SKEW);
    return activities.subList(nextActivity, activities.size()).stream()
        .takeWhile(activity -> !activity.getTime().isAfter(latest))
        .anyMatch(activity -> names(activity, desired));
  }

  private Cause explain(Instant time, int desired) {
    if (isAboutToBeNamed(time, desired)) {
      return Cause.FORESHADOWED;
    }
    Instant earliest = previousPoll.minus(SLOWEST_EFFECT);
    for (int i = nextActivity - 1; i >= 0 && !activities.get(i).getTime().isBefore(earliest); i--) {
      if (names(activities.get(i), desired)) {
        return Cause.POLL;
      }
    }
    return Cause.UNEXPLAINED;
  }

  private Step step(
      Instant time,
      Instant earliest,
      Cause cause,
      int desired,
      @Nullable Integer previous,
      @Nullable Activity activity) {
    Integer before = inForce == null ? null : inForce.standing;
    int staying;
    if (before == null) {
      // A deploy's surge also has more in service than desired, but never with none desired.
      staying = desired == 0 ? requireNonNullElse(inService, 0) : 0;
    } else if (activity != null && activity.getStatus() == ActivityStatus.OVERRIDDEN) {
      staying = before;
    } else {
      staying = Math.min(before, requireNonNullElse(inService, 0));
    }
    return new Step(
        time, earliest, cause, desired, previous, Math.max(desired, staying), before, activity);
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
}
