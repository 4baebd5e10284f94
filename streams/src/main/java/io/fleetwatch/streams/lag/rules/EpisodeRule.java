package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.state.Fact;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Cause;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows one episode from its onset to its outcome. */
public final class EpisodeRule {
  /** Polls that stop for longer than this leave the fleet unwatched. */
  public static final Duration LONGEST_POLL_GAP = Duration.ofMinutes(5);

  private static final Duration LONGEST_EPISODE = Duration.ofDays(1);

  /** A policy sees load late, so it may still answer a rise this long after its end. */
  private static final Duration AFTERMATH = Duration.ofMinutes(1);

  /** How long capacity is waited for once load has fallen back. */
  private static final Duration LONGEST_PROVISIONING = Duration.ofHours(1);

  private static final Duration FIRST_LOOK = Duration.ofMinutes(15);

  /**
   * The maximum that an episode is judged by.
   *
   * @param raised when a higher one was first seen with the fleet at this one, or else forever
   */
  private record Maximum(@Nullable Integer count, Instant raised) {
    boolean holds(int baseline) {
      return count != null && baseline >= count;
    }
  }

  private final Timeline timeline;
  private final Progress progress;
  private final Onset onset;
  private final @Nullable RunWindow window;
  private final Policy policy;
  private final Instant deadline;

  /** A run's first episode is its trial, which lasts as long as the run whatever load does. */
  private final boolean isTrial;

  private EpisodeRule(
      Timeline timeline,
      Progress progress,
      Onset onset,
      @Nullable RunWindow window,
      boolean isTrial) {
    this.timeline = timeline;
    this.progress = progress;
    this.onset = onset;
    this.window = window;
    this.policy = new Policy(timeline.policyAt(onset.time()), window == null ? null : window.run());
    this.deadline = Instants.plus(onset.time(), policy.limitSeconds());

    this.isTrial = isTrial;
  }

  public static TrackedEpisode firstOfRun(
      Timeline timeline, Progress progress, Onset onset, RunWindow window) {
    return new EpisodeRule(timeline, progress, onset, window, true).within(window.end());
  }

  /** Any other episode. It ends at {@code boundary} at the latest, where a run starts or ends. */
  public static TrackedEpisode follow(
      Timeline timeline,
      Progress progress,
      Onset onset,
      @Nullable RunWindow window,
      Instant boundary) {
    Instant latestEnd = Instants.min(boundary, onset.time().plus(LONGEST_EPISODE));
    EpisodeRule rule = new EpisodeRule(timeline, progress, onset, window, false);
    // Most episodes are over in minutes, so look further only when this one is not.
    for (Duration look = FIRST_LOOK; ; look = look.multipliedBy(4)) {
      Instant to = onset.time().plus(look);
      if (to.isAfter(progress.polled()) || !to.isBefore(latestEnd)) {
        return rule.within(latestEnd);
      }
      TrackedEpisode found = rule.within(to);
      if (found.getUntil().isBefore(to)) {
        return found;
      }
    }
  }

  /** The policy's last rise in the run, up to the onset. */
  public static @Nullable Step preScaling(DesiredCounts counts, RunWindow window, Instant onset) {
    return counts.steps(window.start(), onset.plusMillis(1)).stream()
        .filter(step -> step.isPolicys() && step.raises())
        .filter(step -> !step.earliest().isBefore(window.start()))
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  /** Judges the episode by the facts before {@code to}. */
  private TrackedEpisode within(Instant to) {
    Episode episode = blank();
    TrackedEpisode tracked = TrackedEpisode.newBuilder().setEpisode(episode).setUntil(to).build();
    boolean fellBack = false;
    if (!isTrial) {
      List<Stretch> stretches =
          Stretch.between(timeline, run(), onset.time(), to, progress.complete());
      Stretch own = stretches.get(0);
      tracked.setHighThrough(own.end());
      if (!own.open()) {
        fellBack = own.end().isBefore(deadline);
        Instant next = stretches.size() > 1 ? Instants.min(to, stretches.get(1).start()) : to;
        tracked.setUntil(Instants.min(next, Instants.max(deadline, own.end().plus(AFTERMATH))));
      }
    }

    DesiredCounts counts = new DesiredCounts(timeline, isTrial ? start() : onset.time(), to);
    // Its baseline would be the previous experiment's, against which a scale-in can look a rise.
    boolean neverPolled =
        runHasEnded()
            && counts.polls(start(), to).stream()
                .allMatch(poll -> poll.getDesired() == null && poll.getCurrent() == null);
    Reaction reaction = neverPolled ? null : Reaction.to(counts, onset.time(), tracked.getUntil());
    Maximum maximum = new Maximum(policy.maxCapacity(), Instants.FOREVER);
    if (reaction != null && !isTrial) {
      Instant waited =
          reaction.decision() == null ? tracked.getUntil() : reaction.decision().time();
      maximum = maximumBefore(counts, waited);
      // A decision that comes with the new maximum would be lost in the next episode's baseline.
      if (maximum.raised().isBefore(waited.minus(DesiredCounts.CLOCK_SKEW))) {
        tracked.setUntil(maximum.raised());
        reaction = Reaction.to(counts, onset.time(), maximum.raised());
        fellBack &= !requireNonNull(tracked.getHighThrough()).isAfter(maximum.raised());
      }
    }
    if (neverPolled) {
      episode.setOutcome(Outcome.NO_DATA);
    } else if (reaction == null) {
      withoutCounts(tracked, counts);
    } else if (reaction.decision() == null) {
      episode.setBaseline(reaction.baseline());
      undecided(tracked, reaction, maximum, fellBack);
    } else {
      episode.setBaseline(reaction.baseline());
      decided(tracked, reaction, reaction.decision(), to);
      if (!isTrial && episode.getOverLimit() && maximum.holds(reaction.baseline())) {
        withoutLags(episode);
      }
    }

    Step early = isTrial && window != null ? preScaling(counts, window, onset.time()) : null;
    episode.setPreScaledSeconds(
        early == null ? null : Instants.seconds(early.time(), onset.time()));
    Step decision = reaction == null ? null : reaction.decision();
    episode.setAlarmLagSeconds(
        alarmLag(
            decision == null
                ? tracked.getUntil()
                : decision.time().plus(DesiredCounts.CLOCK_SKEW)));
    episode.setSettled(episode.getOutcome() != Outcome.OPEN && isSettled(tracked.getUntil()));
    if (tracked.getHighThrough() != null) {
      tracked.setHighThrough(Instants.min(tracked.getHighThrough(), tracked.getUntil()));
    }
    return tracked;
  }

  /**
   * Follows the maximum from the onset, and stops at one that is raised once it has been reached.
   */
  private Maximum maximumBefore(DesiredCounts counts, Instant to) {
    Integer count = policy.maxCapacity();
    if (count == null) {
      return new Maximum(null, Instants.FOREVER);
    }
    for (Fact fact : timeline.facts().between(FactKind.POLICY, onset.time().plusMillis(1), to)) {
      int next =
          requireNonNullElse(new Policy(FactKind.POLICY.of(fact), run()).maxCapacity(), count);
      Reaction soFar = next > count ? Reaction.to(counts, onset.time(), fact.getTime()) : null;
      if (soFar != null && soFar.baseline() >= count) {
        return new Maximum(count, fact.getTime());
      }
      count = next;
    }
    return new Maximum(count, Instants.FOREVER);
  }

  /**
   * A request above the maximum shows that it was raised, but not when, since policies are polled
   * late. The wait until then was not the policy's doing.
   */
  private static void withoutLags(Episode episode) {
    if (episode.getOutcome() == Outcome.DECIDED) {
      episode.setOutcome(Outcome.AT_MAX);
    }
    episode.setDecisionLagSeconds(null);
    episode.setUncertaintySeconds(null);
    episode.setAvailabilityLagSeconds(null);
    episode.setPeakLagSeconds(null);
  }

  /** If load is still high when counts first appear, the next episode opens there. */
  private void withoutCounts(TrackedEpisode tracked, DesiredCounts counts) {
    tracked.getEpisode().setOutcome(Outcome.NO_DATA);
    counts.steps(onset.time(), tracked.getUntil()).stream()
        .filter(Step::takesEffect)
        .findFirst()
        .ifPresent(step -> tracked.setUntil(step.time()));
  }

  private void decided(TrackedEpisode tracked, Reaction reaction, Step decision, Instant to) {
    Instant loadGone = tracked.getUntil();
    Instant patience =
        Instants.min(to, Instants.max(loadGone, decision.time().plus(LONGEST_PROVISIONING)));
    Instant waited = reaction.isBlocked(loadGone) ? loadGone : patience;
    Instant arrived = reaction.arrived(waited);
    tracked.setUntil(arrived == null ? waited : arrived);
    Instant through = arrived == null ? waited : arrived.plusMillis(1);

    Episode episode = tracked.getEpisode();
    boolean blocked = reaction.isBlocked(isTrial ? to : through);
    episode.setOutcome(blocked ? Outcome.BLOCKED : Outcome.DECIDED);
    episode.setDecisionLagSeconds(lag(decision.time()));
    episode.setUncertaintySeconds(
        Instants.seconds(Instants.max(decision.earliest(), onset.time()), decision.time()));
    episode.setPollOnly(decision.cause() == Cause.UNEXPLAINED);
    episode.setOverLimit(decision.time().isAfter(deadline));
    Instant available = reaction.available(isTrial ? to : through);
    episode.setAvailabilityLagSeconds(available == null ? null : lag(available));
    Step peak = reaction.peak(through);
    if (peak != null) {
      episode.setPeakDesired(peak.desired());
      episode.setPeakLagSeconds(lag(peak.time()));
    }
    tracked.setAsked(decision.desired());
    if (decision.activity() != null) {
      tracked.setRefusal(blocked ? decision.activity().getStatusMessage() : null);
      if (episode.getPolicy() == null) {
        episode.setPolicy(decision.activity().getPolicy());
      }
    }
  }

  private void undecided(
      TrackedEpisode tracked, Reaction reaction, Maximum maximum, boolean fellBack) {
    Episode episode = tracked.getEpisode();
    Instant until = tracked.getUntil();
    DesiredCounts counts = reaction.counts();
    if (fellBack) {
      episode.setOutcome(Outcome.SUBSIDED);
      return;
    }
    Instant unwatched = until.plus(LONGEST_POLL_GAP);
    boolean limitPassed =
        !deadline.isAfter(until) && timeline.next(deadline, FactKind.POLL).isBefore(unwatched);
    episode.setOverLimit(limitPassed);
    if (maximum.count() != null
        ? maximum.holds(reaction.baseline())
        : counts.reportsMaximum(onset.time(), until)) {
      episode.setOutcome(Outcome.AT_MAX);
    } else if (limitPassed || runHasEnded()) {
      episode.setOutcome(Outcome.NO_DECISION);
    } else {
      episode.setOutcome(progress.complete().isBefore(unwatched) ? Outcome.OPEN : Outcome.NO_DATA);
    }
  }

  private boolean runHasEnded() {
    return isTrial && window != null && window.hasEnded(progress);
  }

  private @Nullable Double alarmLag(Instant to) {
    return timeline.between(FactKind.ALARM, onset.time(), to).stream()
        .filter(AlarmTransition::getFiring)
        .findFirst()
        .map(transition -> lag(transition.getTime()))
        .orElse(null);
  }

  /** Inside a run, a spike marked later can still move every episode. */
  private boolean isSettled(Instant until) {
    return window != null
        ? window.isSettled(progress)
        : !progress.complete().isBefore(until.plus(AFTERMATH));
  }

  private Episode blank() {
    return Episode.newBuilder()
        .setFleet(timeline.fleet())
        .setOnset(onset.time())
        .setOnsetSource(onset.source())
        .setOnsetBucketSeconds(onset.bucketSeconds())
        .setRunId(window == null ? null : window.run().getRunId())
        .setPolicy(policy.name())
        .setOutcome(Outcome.OPEN)
        .setLimitSeconds(policy.limitSeconds())
        .build();
  }

  private double lag(Instant time) {
    return Instants.seconds(onset.time(), time);
  }

  private Instant start() {
    return window == null ? onset.time() : window.start();
  }

  private @Nullable Run run() {
    return window == null ? null : window.run();
  }
}
