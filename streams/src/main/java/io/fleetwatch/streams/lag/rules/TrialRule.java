package io.fleetwatch.streams.lag.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.fleets.CapacityPoll;
import io.fleetwatch.schemas.fleets.MetricPoint;
import io.fleetwatch.schemas.fleets.RequestTally;
import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.Episode;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Cause;
import io.fleetwatch.streams.lag.rules.DesiredCounts.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures a run that has ended: its first episode, how its requests fared and what it cost. */
final class TrialRule {
  private static final String UNNAMED = "default";
  private static final int TALLIES_FOR_A_PACE = 3;

  /** Fewer rises than this happen by chance, or in a load that goes up in steps. */
  private static final int RISES_OF_A_RUNNING_TOTAL = 4;

  /** An overloaded server is the likeliest to stop reporting, so little may be missing. */
  private static final double LEAST_BUCKET_COVERAGE = 0.9;

  private final Timeline timeline;
  private final RunWindow window;
  private final DesiredCounts counts;
  private final Trial trial;
  private final TrialMeasurement measurement;

  private TrialRule(Timeline timeline, Progress progress, RunWindow window) {
    this.timeline = timeline;
    this.window = window;
    this.counts = new DesiredCounts(timeline, window.start(), window.end());
    Run run = window.run();
    String config = requireNonNullElse(run.getConfig(), run.getRunId());
    this.trial =
        Trial.newBuilder()
            .setFleet(timeline.fleet())
            .setStudy(requireNonNullElse(run.getStudy(), UNNAMED))
            .setRunId(run.getRunId())
            .setFamily(requireNonNullElse(run.getFamily(), config))
            .setConfig(config)
            .setMix(requireNonNullElse(run.getMix(), UNNAMED))
            .setStart(window.start())
            .setEnd(window.end())
            .setOutcome(Outcome.NO_DATA)
            .setLimitSeconds(0)
            .setFeasible(false)
            .setReason("")
            .setSettled(window.isSettled(progress))
            .build();
    this.measurement =
        TrialMeasurement.newBuilder()
            .setTrial(trial)
            .setRun(run)
            .setOverlaps(window.overlaps())
            .build();
  }

  static TrialMeasurement measure(
      Timeline timeline, Progress progress, RunWindow window, @Nullable Episode first) {
    TrialRule rule = new TrialRule(timeline, progress, window);
    rule.capacity();
    if (first != null) {
      rule.reaction(first);
      rule.breach(first.getOnset());
    }
    return rule.measurement;
  }

  private void reaction(Episode first) {
    Instant onset = first.getOnset();
    trial.setOnset(onset);
    trial.setOutcome(first.getOutcome());
    trial.setDecisionLagSeconds(first.getDecisionLagSeconds());
    trial.setUncertaintySeconds(first.getUncertaintySeconds());
    trial.setAvailabilityLagSeconds(first.getAvailabilityLagSeconds());
    trial.setPreScaledSeconds(first.getPreScaledSeconds());
    trial.setPollOnly(first.getPollOnly());
    Reaction reaction = Reaction.to(counts, onset, window.end());
    Step peak = reaction == null ? null : reaction.peak(window.end());
    trial.setPeakLagSeconds(peak == null ? null : Instants.seconds(onset, peak.time()));
    Step early = EpisodeRule.preScaling(counts, window, onset);
    measurement.setPreScaledByPoll(early != null && early.cause() == Cause.UNEXPLAINED);
    measurement.setOnsetBucketSeconds(requireNonNullElse(first.getOnsetBucketSeconds(), 0));
  }

  private void capacity() {
    Instant start = window.start();
    Instant end = window.end();
    measurement.setOutsideRise(
        counts.steps(start, end).stream()
            .anyMatch(step -> step.cause() == Cause.OUTSIDE && step.raises()));
    // A poll from long before the run tells of the experiment before it.
    List<CapacityPoll> polls =
        counts.polls(start.minus(Polls.LONGEST_GAP), end).stream()
            .filter(poll -> poll.getCurrent() != null)
            .toList();
    Instant lastPoll = polls.isEmpty() ? start : polls.get(polls.size() - 1).getTime();
    measurement.setUnpolledSeconds(Instants.seconds(Instants.max(start, lastPoll), end));
    if (polls.isEmpty()) {
      return;
    }
    double instanceSeconds = 0;
    for (int i = 0; i < polls.size(); i++) {
      CapacityPoll poll = polls.get(i);
      Instant from = i == 0 ? start : Instants.max(start, poll.getTime());
      Instant to = i + 1 == polls.size() ? end : Instants.max(start, polls.get(i + 1).getTime());
      instanceSeconds += requireNonNull(poll.getCurrent()) * Instants.seconds(from, to);
      if (from.equals(start)) {
        trial.setStartCount(poll.getCurrent());
      }
    }
    double hours = instanceSeconds / 3600;
    trial.setInstanceHours(hours);
    trial.setCost(hours * requireNonNullElse(window.run().getPricePerHour(), 1.0));
  }

  private void breach(Instant onset) {
    List<RequestTally> tallies = timeline.between(FactKind.TALLY, window.start(), window.end());
    double total = 0;
    double breached = 0;
    for (int i = 0; i < tallies.size(); i++) {
      Instant end = i + 1 < tallies.size() ? tallies.get(i + 1).getTime() : endOfLast(tallies);
      if (end.isAfter(onset)) {
        total += (double) tallies.get(i).getTotal();
        breached += (double) tallies.get(i).getBreached();
      }
    }
    if (total > 0) {
      measurement.setRequests((long) total);
      trial.setBreachPercent(100 * breached / total);
      trial.setBreachSource(
          Boolean.TRUE.equals(window.run().getFailuresOnly()) ? "failed-requests" : "requests");
      measurement.setRunningTotals(onlyGrow(tallies));
    } else {
      breachFromLatency(onset);
    }
  }

  private static boolean onlyGrow(List<RequestTally> tallies) {
    int rises = 0;
    for (int i = 1; i < tallies.size(); i++) {
      RequestTally before = tallies.get(i - 1);
      RequestTally after = tallies.get(i);
      if (after.getTotal() < before.getTotal() || after.getBreached() < before.getBreached()) {
        return false;
      }
      rises += after.getTotal() > before.getTotal() ? 1 : 0;
    }
    return rises >= RISES_OF_A_RUNNING_TOTAL && 2 * rises >= tallies.size();
  }

  /**
   * The last tally runs to the run's end, unless the others show a pace. A load generator that died
   * before the spike would otherwise have its last calm minute taken for the whole trial.
   */
  private Instant endOfLast(List<RequestTally> tallies) {
    if (tallies.size() < TALLIES_FOR_A_PACE) {
      return window.end();
    }
    Duration longest = Duration.ZERO;
    for (int i = 1; i < tallies.size(); i++) {
      Duration interval = Duration.between(tallies.get(i - 1).getTime(), tallies.get(i).getTime());
      longest = Instants.longer(longest, interval);
    }
    return tallies.get(tallies.size() - 1).getTime().plus(longest);
  }

  private void breachFromLatency(Instant onset) {
    Policy policy = new Policy(timeline.policyAt(onset), window.run());
    List<MetricPoint> buckets =
        timeline.between(FactKind.LATENCY, window.start(), window.end()).stream()
            .filter(bucket -> Instants.endOf(bucket).isAfter(onset))
            .toList();
    if (policy.sloSeconds() != null && !buckets.isEmpty() && cover(buckets, onset)) {
      trial.setBreachPercent(
          100 * width(buckets.stream().filter(policy::isHigh).toList()) / width(buckets));
      trial.setBreachSource("latency-buckets");
    }
  }

  /**
   * A run seldom starts or ends with a bucket, so less than a bucket may be missing at each end.
   */
  private boolean cover(List<MetricPoint> buckets, Instant onset) {
    double missing = 0;
    Instant covered = onset;
    int period = 0;
    for (MetricPoint bucket : buckets) {
      period = bucket.getPeriodSeconds();
      double gap = Instants.seconds(covered, bucket.getTime());
      missing += covered.equals(onset) && gap < period ? 0 : Math.max(0, gap);
      covered = Instants.max(covered, Instants.endOf(bucket));
    }
    double tail = Instants.seconds(covered, window.end());
    missing += tail >= period ? tail : 0;
    return 1 - missing / Instants.seconds(onset, window.end()) >= LEAST_BUCKET_COVERAGE;
  }

  private static double width(List<MetricPoint> buckets) {
    return buckets.stream().mapToDouble(MetricPoint::getPeriodSeconds).sum();
  }
}
