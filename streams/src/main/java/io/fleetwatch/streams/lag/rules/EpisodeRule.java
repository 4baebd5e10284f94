package io.fleetwatch.streams.lag.rules;

import io.fleetwatch.schemas.fleets.AlarmTransition;
import io.fleetwatch.schemas.fleets.AutoscalerReason;
import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.state.TrackedEpisode;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Cause;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows one episode from its onset to its outcome. */
final class EpisodeRule {
  private static final Duration LONGEST_EPISODE = Duration.ofDays(1);

  /** How long capacity is waited for once load has fallen back. */
  private static final Duration LONGEST_PROVISIONING = Duration.ofHours(1);

  private static final Duration FIRST_LOOK = Duration.ofMinutes(15);

  private static final int QUOTED_CHARACTERS = 500;

  private final Timeline timeline;
  private final Progress progress;
  private final Onset onset;
  private final @Nullable RunWindow window;
  private final Policy policy;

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
    this.isTrial = isTrial;
  }

  static TrackedEpisode firstOfRun(
      Timeline timeline, Progress progress, Onset onset, RunWindow window) {
    return new EpisodeRule(timeline, progress, onset, window, true).within(window.end());
  }

  /** Any other episode. It ends at {@code boundary} at the latest, where a run starts or ends. */
  static TrackedEpisode follow(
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
      if (EpisodeSearch.readThrough(found).plus(DesiredCounts.CLOCK_SKEW).isBefore(to)) {
        return found;
      }
    }
  }

  /** The policy's last rise in the run, up to the onset. */
  static @Nullable Step preScaling(DesiredCounts counts, RunWindow window, Instant onset) {
    return counts.steps(window.start(), onset.plusMillis(1)).stream()
        .filter(step -> step.isPolicys() && step.addsCapacity())
        .filter(step -> !step.earliest().isBefore(window.start()))
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  /** Judges the episode by the facts before {@code to}. */
  private TrackedEpisode within(Instant to) {
    DesiredCounts counts = new DesiredCounts(timeline, isTrial ? start() : onset.time(), to);
    EpisodeSpan span =
        isTrial
            ? EpisodeSpan.ofTrial(policy, onset.time(), to)
            : EpisodeSpan.ofLoad(timeline, counts, policy, onset.time(), to);
    // Its baseline would be the previous experiment's, against which a scale-in can look a rise.
    boolean neverPolled =
        runHasEnded()
            && counts.polls(start(), to).stream()
                .allMatch(poll -> poll.getDesired() == null && poll.getCurrent() == null);
    Reaction reaction = neverPolled ? null : Reaction.to(counts, onset.time(), span.until());
    Maximum maximum = Maximum.fixed(policy);
    if (reaction != null && !isTrial) {
      Instant waited = reaction.decision() == null ? span.until() : reaction.decision().time();
      maximum = Maximum.before(timeline, counts, policy, onset.time(), waited);
      // A decision that comes with the new maximum would be lost in the next episode's baseline.
      if (maximum.left().isBefore(waited.minus(DesiredCounts.CLOCK_SKEW))) {
        span = span.cutAt(maximum.left());
        reaction = Reaction.to(counts, onset.time(), maximum.left());
      }
    }

    Episode episode = blank(span.clock());
    TrackedEpisode tracked =
        new TrackedEpisode(episode, span.until(), null, null, null, null, null);
    Step decision = reaction == null ? null : reaction.decision();
    if (neverPolled) {
      episode.setOutcome(Outcome.NO_DATA);
    } else if (reaction == null) {
      withoutCounts(tracked, counts);
    } else if (decision == null) {
      episode.setBaseline(reaction.baseline());
      undecided(episode, span, reaction, maximum);
    } else {
      episode.setBaseline(reaction.baseline());
      decided(tracked, span, reaction, decision, to);
      if (!isTrial && episode.getOverLimit() && maximum.holds(reaction.baseline())) {
        withoutLags(episode);
      }
    }

    Step early = isTrial && window != null ? preScaling(counts, window, onset.time()) : null;
    episode.setPreScaledSeconds(
        early == null ? null : Instants.seconds(early.time(), onset.time()));
    explain(episode, span.clock(), counts, decision, tracked.getUntil());
    Stretch stretch = span.stretch();
    if (stretch != null) {
      tracked.setHighThrough(Instants.min(stretch.highThrough(), tracked.getUntil()));
      Instant read = Instants.min(stretch.readThrough(), to);
      tracked.setChainEnd(read.isAfter(tracked.getUntil()) ? read : null);
    }
    episode.setSettled(
        episode.getOutcome() != Outcome.OPEN && isSettled(EpisodeSearch.readThrough(tracked)));
    episode.setDurationSeconds(episode.getSettled() ? (Double) lag(tracked.getUntil()) : null);
    return tracked;
  }

  /** Says where the time went, and what the autoscaler itself gave as its reason. */
  private void explain(
      Episode episode,
      DecisionClock clock,
      DesiredCounts counts,
      @Nullable Step decision,
      Instant until) {
    episode.setAlarmLagSeconds(
        alarmLag(decision == null ? until : decision.time().plus(DesiredCounts.CLOCK_SKEW)));
    if (episode.getDecisionLagSeconds() != null || episode.getOutcome() == Outcome.NO_DECISION) {
      episode.setLagParts(
          clock.parts(episode.getDecisionLagSeconds(), episode.getAlarmLagSeconds()));
    }
    Instant waited = decision == null ? until : decision.time();
    CapacityPoll said = lastWithReason(counts.polls(onset.time(), waited));
    String declined = counts.lastDeclined(onset.time(), waited);
    if (said != null) {
      episode.setReason(said.getReason());
      episode.setReasonText(quoted(said.getReasonText()));
    } else if (episode.getOutcome() == Outcome.AT_MAX) {
      episode.setReason(AutoscalerReason.AT_MAXIMUM);
    } else if (declined != null) {
      episode.setReason(AutoscalerReason.OTHER);
      episode.setReasonText(quoted(declined));
    }
  }

  /** A reason that the autoscaler has long stopped giving explains nothing. */
  private static @Nullable CapacityPoll lastWithReason(List<CapacityPoll> polls) {
    for (int i = polls.size() - 1; i >= 0; i--) {
      CapacityPoll poll = polls.get(i);
      if (poll.getTime().plus(Polls.LONGEST_GAP).isBefore(polls.get(polls.size() - 1).getTime())) {
        break;
      }
      if (poll.getReason() != null) {
        return poll;
      }
    }
    return null;
  }

  private static @Nullable String quoted(@Nullable String text) {
    return text == null ? null : text.substring(0, Math.min(text.length(), QUOTED_CHARACTERS));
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

  private void decided(
      TrackedEpisode tracked, EpisodeSpan span, Reaction reaction, Step decision, Instant to) {
    Instant loadGone = Instants.min(to, span.loadGone(decision.time()));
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
    Instant due = span.due();
    episode.setOverLimit(due != null && decision.time().isAfter(due));
    Instant available = reaction.available(isTrial ? to : through);
    episode.setAvailabilityLagSeconds(available == null ? null : lag(available));
    Step peak = reaction.peak(through);
    if (peak != null) {
      episode.setPeakDesired(peak.desired());
      episode.setPeakLagSeconds(lag(peak.time()));
    }
    tracked.setAsked(decision.desired());
    tracked.setRefusal(blocked ? quoted(reaction.refusal(isTrial ? to : through)) : null);
    if (decision.activity() != null && episode.getPolicy() == null) {
      episode.setPolicy(decision.activity().getPolicy());
    }
  }

  private void undecided(Episode episode, EpisodeSpan span, Reaction reaction, Maximum maximum) {
    if (span.subsided()) {
      episode.setOutcome(Outcome.SUBSIDED);
      return;
    }
    Instant unwatched = span.until().plus(Polls.LONGEST_GAP);
    Instant due = span.due();
    boolean limitPassed = due != null && showsDesired(due, unwatched);
    episode.setOverLimit(limitPassed);
    if (maximum.count() != null
        ? maximum.holds(reaction.baseline())
        : reaction.counts().reportsMaximum(onset.time(), span.until())) {
      episode.setOutcome(Outcome.AT_MAX);
    } else if (limitPassed || runHasEnded()) {
      episode.setOutcome(Outcome.NO_DECISION);
    } else {
      episode.setOutcome(progress.complete().isBefore(unwatched) ? Outcome.OPEN : Outcome.NO_DATA);
    }
  }

  /** Only a poll with a desired count shows that the policy had not asked by then. */
  private boolean showsDesired(Instant from, Instant to) {
    CapacityPoll poll = timeline.from(FactKind.POLL, from);
    while (poll != null && poll.getDesired() == null && poll.getTime().isBefore(to)) {
      poll = timeline.from(FactKind.POLL, poll.getTime().plusMillis(1));
    }
    return poll != null && poll.getTime().isBefore(to);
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
        : !progress.complete().isBefore(until.plus(EpisodeSpan.AFTERMATH));
  }

  private Episode blank(DecisionClock clock) {
    Episode episode = new Episode();
    episode.setFleet(timeline.fleet());
    episode.setOnset(onset.time());
    episode.setOnsetSource(onset.source());
    episode.setOnsetBucketSeconds(onset.bucketSeconds());
    episode.setRunId(window == null ? null : window.run().getRunId());
    String rulesOwn = clock.condition().policy();
    episode.setPolicy(rulesOwn != null ? rulesOwn : policy.name());
    episode.setLimitSeconds(lag(clock.deadline()));
    return episode;
  }

  private double lag(Instant time) {
    return Instants.seconds(onset.time(), time);
  }

  private Instant start() {
    return window == null ? onset.time() : window.start();
  }
}
