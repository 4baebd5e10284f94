package io.fleetwatch.streams.lag.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long an episode waits for a decision, and how long the policy had.
 *
 * @param stretch null for a run's first episode, which lasts as long as the run whatever load does
 * @param readings the buckets from the onset on
 */
record EpisodeSpan(
    Instant until, DecisionClock clock, @Nullable Stretch stretch, List<BucketReading> readings) {
  /** A policy sees load late, so it may still answer a rise this long after its end. */
  static final Duration AFTERMATH = Duration.ofMinutes(1);

  static EpisodeSpan ofTrial(Policy policy, Instant onset, Instant end) {
    Instant deadline = Instants.plus(onset, policy.limitSeconds());
    return new EpisodeSpan(
        end, new DecisionClock(policy.timing(), onset, 0, 0, deadline), null, List.of());
  }

  /** By the facts before {@code to}. */
  static EpisodeSpan ofLoad(
      Timeline timeline, DesiredCounts counts, Policy policy, Instant onset, Instant to) {
    Reaction reaction = Reaction.to(counts, onset, to);
    DesiredCounts.Step decision = reaction == null ? null : reaction.decision();
    Instant asked = decision == null ? to : decision.time();
    // A poll may show the decision just before its activity, and must not pass for another's raise.
    Waits waits = new Waits(timeline, counts, policy, onset, asked.minus(DesiredCounts.CLOCK_SKEW));
    List<BucketReading> readings = BucketReadings.between(timeline, policy.run(), onset, to);
    Stretch stretch = Stretch.from(readings, onset, asked, waits);
    Instant until =
        stretch.ending() == Stretch.Ending.STOPPED
            ? stretch.end().plus(BucketReadings.LONGEST_GAP)
            : Instants.max(stretch.clock().deadline(), stretch.end().plus(AFTERMATH));
    Instant nextRise =
        readings.stream()
            .filter(
                reading ->
                    reading.pressing()
                        && reading.start().isAfter(stretch.end())
                        && reading.start().isBefore(asked))
            .map(BucketReading::start)
            .findFirst()
            .orElse(to);
    return new EpisodeSpan(Instants.min(until, nextRise), stretch.clock(), stretch, readings);
  }

  EpisodeSpan cutAt(Instant time) {
    return new EpisodeSpan(time, clock, stretch, readings);
  }

  /** When the policy's time ran out, if that was within the episode. */
  @Nullable Instant due() {
    Instant due = clock.due();
    return due == null || due.isAfter(until) ? null : due;
  }

  /** Whether load is known to have fallen back before the policy's time ran out. */
  boolean subsided() {
    return stretch != null
        && clock.due() == null
        && !stretch.end().isAfter(until)
        && (stretch.ending() == Stretch.Ending.FELL
            || (stretch.ending() == Stretch.Ending.FELL_UNSEEN
                && !stretch.end().isAfter(clock.deadline())));
  }

  /** When load stops needing the capacity that was asked for at this time. */
  Instant loadGone(Instant decision) {
    return stretch == null ? until : Stretch.overloadEnds(readings, decision);
  }
}
