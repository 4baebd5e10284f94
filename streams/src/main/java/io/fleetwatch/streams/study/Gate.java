package io.fleetwatch.streams.study;

import static io.fleetwatch.streams.study.Figures.percent;
import static io.fleetwatch.streams.study.Figures.seconds;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import org.jspecify.annotations.Nullable;

/** Decides whether a trial is feasible, and says why. */
final class Gate {
  private static final double UNHURRIED_BREACH_PERCENT = 1;
  private static final long UNHURRIED_REQUESTS = 100;
  private static final double MAX_UNPOLLED_SECONDS = 300;

  private Gate() {}

  static Trial judge(TrialMeasurement measurement, StudyLimits limits) {
    Trial trial = measurement.getTrial();
    double limit = limits.lagLimit();
    Trial.Builder judged = Trial.newBuilder(trial).setLimitSeconds(limit).setFeasible(false);
    if (measurement.getOnsetBucketSeconds() > 0) {
      judged.setOnsetBucketSeconds(measurement.getOnsetBucketSeconds());
    }
    String fault = fault(measurement, limits);
    if (fault != null) {
      return judged.setReason(fault).build();
    }
    String reaction = reaction(trial, limit);
    if (isInTime(trial, limit)) {
      return judged.setFeasible(true).setReason(reaction).build();
    }
    Double breach = trial.getBreachPercent();
    if (breach == null || breach > UNHURRIED_BREACH_PERCENT) {
      return judged.setReason(reaction).build();
    }
    String doubt = doubt(measurement);
    if (doubt != null) {
      return judged
          .setReason("%s; only %s breached, but %s".formatted(reaction, percent(breach), doubt))
          .build();
    }
    return judged
        .setFeasible(true)
        .setReason(
            "had no need to hurry: %s of %s requests breached (%s)"
                .formatted(percent(breach), measurement.getRequests(), reaction))
        .build();
  }

  /** The lag gate proper. It reads the decision, never the provisioning that follows it. */
  static boolean isInTime(Trial trial, double limit) {
    return trial.getOutcome() == Outcome.DECIDED && lag(trial) <= limit;
  }

  /**
   * Such a breach is only a lower bound, since a policy that does nothing mostly makes requests
   * slow.
   */
  static boolean omitsSlowRequests(@Nullable String breachSource) {
    return "failed-requests".equals(breachSource);
  }

  /** The decision lag of a trial that was decided or blocked. */
  static double lag(Trial trial) {
    return requireNonNull(trial.getDecisionLagSeconds());
  }

  /** What rules a trial out however its policy reacted. */
  private static @Nullable String fault(TrialMeasurement measurement, StudyLimits limits) {
    Trial trial = measurement.getTrial();
    if (measurement.getOverlaps() != null) {
      return "overlaps run %s on the same fleet; correct their start and end"
          .formatted(measurement.getOverlaps());
    }
    if (!trial.getEnd().isAfter(trial.getStart())) {
      return "its end is not after its start; correct the run's marks";
    }
    if (trial.getOnset() == null) {
      return "no onset: the run has no spike, and no metric crossed a threshold in it;"
          + " mark the spike, or record metrics and a load_threshold or slo_seconds";
    }
    if (trial.getOutcome() == Outcome.NO_DATA) {
      return "no counts to measure from; poll capacity from before the onset until the run ends";
    }
    if (measurement.getUnpolledSeconds() > MAX_UNPOLLED_SECONDS) {
      return "its polls stop %s before the run ends, so its cost is unknown; poll until the end"
          .formatted(seconds(measurement.getUnpolledSeconds()));
    }
    Double breach = trial.getBreachPercent();
    Double maxBreach = limits.maxBreachPercent();
    if (breach == null && maxBreach != null) {
      return "its breach is unknown, so it can't be shown to be within %s; add the load test's results"
          .formatted(percent(maxBreach));
    }
    if (breach != null && maxBreach != null && breach > maxBreach) {
      return "breached %s, over the limit of %s".formatted(percent(breach), percent(maxBreach));
    }
    if (maxBreach != null && omitsSlowRequests(trial.getBreachSource())) {
      return "its slow requests were not counted, so it can't be shown to be within %s; give the run an SLO"
          .formatted(percent(maxBreach));
    }
    return null;
  }

  private static String reaction(Trial trial, double limit) {
    Double early = trial.getPreScaledSeconds();
    return switch (trial.getOutcome()) {
      case DECIDED ->
          "decided in %s, %s the limit of %s"
              .formatted(
                  seconds(lag(trial)), isInTime(trial, limit) ? "within" : "over", seconds(limit));
      case BLOCKED ->
          "asked for more after %s, but every request failed; check the quota and capacity"
              .formatted(seconds(lag(trial)));
      case AT_MAX -> "was already at its maximum; raise it, or start the run from fewer instances";
      default ->
          early == null
              ? "never asked for more capacity"
              : "scaled %s before the onset, and never after it".formatted(seconds(early));
    };
  }

  /** Why a low breach does not show that the policy could take its time. */
  private static @Nullable String doubt(TrialMeasurement measurement) {
    if (measurement.getTrial().getPreScaledSeconds() != null) {
      return "it met the load with capacity added beforehand";
    }
    if (measurement.getOutsideRise()) {
      return "something other than the policy raised the count";
    }
    if (omitsSlowRequests(measurement.getTrial().getBreachSource())) {
      return "slow requests were not counted; give the run an SLO";
    }
    if (measurement.getRequests() < UNHURRIED_REQUESTS) {
      return "that rests on %s tallied requests, and %s are needed"
          .formatted(measurement.getRequests(), UNHURRIED_REQUESTS);
    }
    return null;
  }
}
