package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The times that are not held against a policy. Its clock starts again when each one ends: after
 * the desired count was raised, when a cooldown is over, and, for a policy with an alarm, once all
 * that is desired is in service, since AWS counts what is on its way.
 */
final class Waits {
  /** An alarm that is firing already sets its policy off only this often. */
  private static final Duration ACTION_INTERVAL = Duration.ofMinutes(1);

  private final Timeline timeline;
  private final LatencyLead latencyLead;

  /** From the start of each wait to the latest end of any so far. */
  private final NavigableMap<Instant, Instant> ends = new TreeMap<>();

  /** The waits that begin before {@code to} and may matter from {@code onset} on. */
  Waits(Timeline timeline, DesiredCounts counts, Policy policy, Instant onset, Instant to) {
    this.timeline = timeline;
    this.latencyLead = new LatencyLead(timeline, policy, onset);
    for (DesiredCounts.Step step : counts.steps(onset, to)) {
      if (step.previous() != null && step.raises()) {
        add(step.time(), step.time());
      }
    }
    int cooldown = policy.cooldownSeconds();
    boolean hasAlarm = policy.timing().alarm() != null;
    if (cooldown > 0 || hasAlarm) {
      Instant from = onset.minusSeconds(cooldown);
      CapacityPoll previous = timeline.before(FactKind.POLL, from);
      for (CapacityPoll poll : timeline.between(FactKind.POLL, from, to)) {
        if (hasAlarm && (Polls.isShort(poll) || (previous != null && Polls.isShort(previous)))) {
          add(poll.getTime(), poll.getTime());
        }
        // AWS cools down once capacity is in service, and an HPA once it has asked.
        if (cooldown > 0
            && previous != null
            && rises(
                previous, poll, hasAlarm ? CapacityPoll::getCurrent : CapacityPoll::getDesired)) {
          add(poll.getTime(), poll.getTime().plusSeconds(cooldown));
        }
        // An HPA says so itself, even if the rise that it waits after was before our first poll.
        if (poll.getReason() == AutoscalerReason.RATE_LIMITED && !poll.getTime().isBefore(onset)) {
          add(onset, onset.plusSeconds(cooldown));
        }
        previous = poll;
      }
    }
    Instant latest = Instants.BEGINNING;
    for (Map.Entry<Instant, Instant> wait : ends.entrySet()) {
      latest = Instants.max(latest, wait.getValue());
      wait.setValue(latest);
    }
  }

  /**
   * When a rule can first act on a rise. An alarm that fired before the rise could have set it off
   * has spent its action, and only a quick one has no allowance that covers the wait.
   */
  Instant nextAction(Condition rule, Instant rise) {
    boolean isQuick =
        rule.alarm() != null && rule.allowanceSeconds() <= ACTION_INTERVAL.toSeconds();
    AlarmTransition last =
        isQuick
            ? timeline.before(FactKind.ALARM, rise.plusSeconds(rule.evaluationSeconds()))
            : null;
    return last != null && last.getFiring() ? rise.plus(ACTION_INTERVAL) : rise;
  }

  LatencyLead latencyLead() {
    return latencyLead;
  }

  /** When the waits that began before {@code time} are over. */
  Instant overAfter(Instant time) {
    Map.Entry<Instant, Instant> wait = ends.lowerEntry(time);
    return wait == null ? Instants.BEGINNING : wait.getValue();
  }

  private void add(Instant start, Instant end) {
    ends.merge(start, end, Instants::max);
  }

  private static boolean rises(
      CapacityPoll previous, CapacityPoll poll, Function<CapacityPoll, @Nullable Integer> count) {
    Integer before = count.apply(previous);
    Integer after = count.apply(poll);
    return before != null && after != null && after > before;
  }
}
