package io.fleetwatch.streams.elasticity;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.FleetPolicy;
import io.fleetwatch.schemas.fleets.Signal;
import io.fleetwatch.streams.lag.rules.FactKind;
import io.fleetwatch.streams.lag.rules.Instants;
import io.fleetwatch.streams.lag.rules.Need;
import io.fleetwatch.streams.lag.rules.Polls;
import io.fleetwatch.streams.lag.rules.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a fleet's recorded facts into steps, by sweeping once over its polls and buckets. */
public final class CapacitySteps {
  private final List<CapacityStep> steps = new ArrayList<>();
  private final Held<CapacityPoll> polls;
  private final Map<String, Held<Need>> series = new LinkedHashMap<>();
  private final Timeline timeline;

  private CapacitySteps(Timeline timeline, Instant from, Instant to) {
    this.timeline = timeline;
    polls =
        new Held<>(
            timeline.between(FactKind.POLL, from.minus(Polls.LONGEST_GAP), to),
            CapacityPoll::getTime,
            CapacityPoll::getTime,
            Polls.LONGEST_GAP);
    Need.bySeries(timeline, from, to)
        .forEach(
            (name, needs) ->
                series.put(name, new Held<>(needs, Need::start, Need::end, Need.LONGEST_GAP)));
  }

  /** Steps that cover all of {@code [from, to)}, the times without data too. */
  public static List<CapacityStep> of(Timeline timeline, Instant from, Instant to) {
    CapacitySteps sweep = new CapacitySteps(timeline, from, to);
    for (Instant time = from; time.isBefore(to); ) {
      time = sweep.step(time, to);
    }
    return List.copyOf(sweep.steps);
  }

  private Instant step(Instant from, Instant limit) {
    Instant to = Instants.min(limit, polls.moveTo(from));
    List<Need> needs = new ArrayList<>(series.size());
    for (Held<Need> held : series.values()) {
      to = Instants.min(to, held.moveTo(from));
      if (held.value != null) {
        needs.add(held.value);
      }
    }
    Integer desired = polls.value == null ? null : polls.value.getDesired();
    Integer current = polls.value == null ? null : polls.value.getCurrent();
    FleetPolicy policy = timeline.policyAt(from);
    int minimum = policy == null ? 0 : requireNonNullElse(policy.getMinCapacity(), 0);
    Integer needed = needed(needs);
    boolean judged = desired != null && needs.stream().anyMatch(Need::judged);
    if (desired != null && needed == null && Objects.equals(current, 0)) {
      // Load goes with the last replica. The autoscaler's count is then the only word on need.
      needed = desired > 0 ? desired : null;
      judged |= desired > 0;
    }
    CapacityStep step = new CapacityStep(from, to, desired, current, needed, minimum, judged);
    CapacityStep joined = steps.isEmpty() ? null : steps.get(steps.size() - 1).joinedTo(step);
    if (joined == null) {
      steps.add(step);
    } else {
      steps.set(steps.size() - 1, joined);
    }
    return to;
  }

  /** Demand is measured whole, so it stands in for load times the count where there are both. */
  private static @Nullable Integer needed(List<Need> needs) {
    boolean hasDemand =
        needs.stream().anyMatch(need -> need.signal() == Signal.DEMAND && need.replicas() != null);
    Integer most = null;
    for (Need need : needs) {
      if (need.replicas() != null && !(hasDemand && need.signal() == Signal.LOAD)) {
        most = Math.max(requireNonNullElse(most, 0), need.replicas());
      }
    }
    return most;
  }

  /**
   * A series in which a value holds until the next, or across a long gap only until its own end.
   */
  private static final class Held<T> {
    private final List<T> items;
    private final Function<T, Instant> start;
    private final Function<T, Instant> end;
    private final Duration longestGap;
    private int next;
    @Nullable T value;

    Held(List<T> items, Function<T, Instant> start, Function<T, Instant> end, Duration longestGap) {
      this.items = items;
      this.start = start;
      this.end = end;
      this.longestGap = longestGap;
    }

    /** Takes the value at this time, and returns when it changes. */
    Instant moveTo(Instant time) {
      while (next < items.size() && !start.apply(items.get(next)).isAfter(time)) {
        next++;
      }
      Instant following = next < items.size() ? start.apply(items.get(next)) : Instants.FOREVER;
      value = null;
      if (next == 0) {
        return following;
      }
      T last = items.get(next - 1);
      Instant until =
          end.apply(last).plus(longestGap).isBefore(following) ? end.apply(last) : following;
      if (!until.isAfter(time)) {
        return following;
      }
      value = last;
      return until;
    }
  }
}
