package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.Activity;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Cause;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the policy asked for after an onset, and what came of it.
 *
 * @param baseline the count to exceed, as it stood at the decision or at the end of the search
 * @param decision the policy's first request for more than that
 */
record Reaction(DesiredCounts counts, int baseline, @Nullable Step decision) {
  /** Looks for a decision in {@code (onset, to)}. Null if the count at the onset is unknown. */
  static @Nullable Reaction to(DesiredCounts counts, Instant onset, Instant to) {
    Integer atOnset = counts.standingAt(onset);
    if (atOnset == null) {
      return null;
    }
    int baseline = atOnset;
    for (Step step : counts.steps(onset.plusMillis(1), to)) {
      if (asksForMore(step, baseline)) {
        return new Reaction(counts, baseline, step);
      }
      if (step.takesEffect() && step.cause() != Cause.FORESHADOWED) {
        baseline = step.standing();
      }
    }
    return new Reaction(counts, baseline, null);
  }

  /** Whether every attempt before {@code to} was refused, and nothing has come of any. */
  boolean isBlocked(Instant to) {
    List<Activity> attempts = attempts(to);
    return !attempts.isEmpty()
        && attempts.stream().allMatch(DesiredCounts::isRefused)
        && pollsSinceDecision(to).stream()
            .noneMatch(
                poll ->
                    Math.min(
                            requireNonNull(poll.getCurrent()),
                            requireNonNullElse(poll.getDesired(), Integer.MAX_VALUE))
                        > baseline);
  }

  /** Why the first attempt was refused, in the source's words. */
  @Nullable String refusal(Instant to) {
    return attempts(to).stream()
        .map(Activity::getStatusMessage)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** The policy's requests for more, and the platform's launches to fulfil them. */
  private List<Activity> attempts(Instant to) {
    List<Activity> attempts = new ArrayList<>();
    for (Step step : sinceDecision(to)) {
      if (step.activity() != null && asksForMore(step, baseline)) {
        attempts.add(step.activity());
      }
    }
    if (decision != null) {
      attempts.addAll(counts.retries(decision.earliest(), to));
    }
    return attempts;
  }

  /**
   * The first poll, at or after the decision, with more than the baseline in service. A poll may
   * show the decision and its capacity just before the activity's own time, which then counts.
   */
  @Nullable Instant available(Instant to) {
    if (decision != null
        && counts.polls(decision.time().minus(DesiredCounts.CLOCK_SKEW), decision.time()).stream()
            .anyMatch(this::showsMoreInService)) {
      return decision.time();
    }
    return pollsSinceDecision(to).stream()
        .filter(poll -> requireNonNull(poll.getCurrent()) > baseline)
        .map(CapacityPoll::getTime)
        .findFirst()
        .orElse(null);
  }

  private boolean showsMoreInService(CapacityPoll poll) {
    return requireNonNullElse(poll.getDesired(), 0) > baseline
        && requireNonNullElse(poll.getCurrent(), 0) > baseline;
  }

  /** The first poll at which the capacity last asked for is in service, or no longer wanted. */
  @Nullable Instant arrived(Instant to) {
    List<Step> steps = sinceDecision(to);
    int next = 0;
    int wanted = baseline;
    boolean granted = false;
    boolean polled = false;
    for (CapacityPoll poll : pollsSinceDecision(to)) {
      for (; next < steps.size() && !steps.get(next).time().isAfter(poll.getTime()); next++) {
        Step step = steps.get(next);
        boolean isPoll = step.activity() == null;
        polled |= isPoll && step.desired() > baseline;
        // Until a poll has shown the rise, one that shows the old count is slow, not a scale-in.
        if (step.takesEffect() && (!isPoll || polled)) {
          wanted = step.desired();
          granted |= wanted > baseline;
        }
      }
      if (granted && requireNonNull(poll.getCurrent()) >= wanted) {
        return poll.getTime();
      }
    }
    return null;
  }

  /** The first step to the highest desired count since the decision, if the count rose. */
  @Nullable Step peak(Instant to) {
    Step peak = null;
    for (Step step : sinceDecision(to)) {
      if (step.takesEffect()
          && step.cause() != Cause.FORESHADOWED
          && step.desired() > (peak == null ? baseline : peak.desired())) {
        peak = step;
      }
    }
    return peak;
  }

  private List<Step> sinceDecision(Instant to) {
    return decision == null ? List.of() : counts.steps(decision.time(), to);
  }

  private List<CapacityPoll> pollsSinceDecision(Instant to) {
    return decision == null
        ? List.of()
        : counts.polls(decision.time(), to).stream().filter(p -> p.getCurrent() != null).toList();
  }

  private static boolean asksForMore(Step step, int baseline) {
    Integer from = step.activity() == null ? null : step.activity().getPreviousDesired();
    return step.isPolicys() && step.desired() > baseline && (from == null || step.desired() > from);
  }
}
