package io.fleetwatch.streams.study;

import static io.fleetwatch.streams.study.Figures.list;
import static io.fleetwatch.streams.study.Figures.seconds;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.schemas.lag.Trial;
import io.fleetwatch.schemas.state.TrialMeasurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** The reasons to doubt a ranking, at most one for each code. */
final class Warnings {
  private final List<TrialMeasurement> measurements;
  private final List<StudyWarning> found = new ArrayList<>();

  private Warnings(List<TrialMeasurement> measurements) {
    this.measurements = measurements;
  }

  static List<StudyWarning> of(
      List<TrialMeasurement> measurements, List<Trial> trials, Standings standings, double limit) {
    Warnings warnings = new Warnings(measurements);
    warnings.gate(trials, limit);
    warnings.aboutRuns(
        "gate-undetermined",
        run -> isUndetermined(run, limit),
        "The limit of "
            + seconds(limit)
            + " lies inside the uncertainty of the decision lag in %s, which counts as too slow."
            + " Record scaling activities and the spike, or poll more often.");
    warnings.about(
        "missing-mix",
        standings.missingMixes().entrySet().stream()
            .map(config -> config.getKey() + " (" + list(config.getValue()) + ")")
            .toList(),
        "A configuration is feasible only once it has run every mix. Still to run: %s.");
    warnings.aboutRuns(
        "blocked",
        run -> run.getTrial().getOutcome() == Outcome.BLOCKED,
        "Every request for more capacity failed in %s, which tests the quota and not the policy."
            + " Lift the block and run again.");
    warnings.aboutRuns(
        "pre-scaled",
        run -> run.getTrial().getPreScaledSeconds() != null,
        "The policy scaled out before the onset in %s. That is no reaction to the load, and it"
            + " flatters the breach. Start from a lighter load.");
    warnings.aboutRuns(
        "poll-only",
        run -> run.getTrial().getPollOnly() || run.getPreScaledByPoll(),
        "No scaling activity explains the rise in %s. It is credited to the policy and timed by"
            + " polls, but a person may have made it.");
    warnings.unequalStarts(trials);
    warnings.aboutRuns(
        "no-data",
        run -> run.getTrial().getOutcome() == Outcome.NO_DATA,
        "There is no onset or no capacity data in %s, so the policy's reaction is unknown.");
    return List.copyOf(warnings.found);
  }

  private void gate(List<Trial> trials, double limit) {
    long feasible = trials.stream().filter(Trial::getFeasible).count();
    long inTime = trials.stream().filter(trial -> Gate.isInTime(trial, limit)).count();
    String figures =
        "Of %s %s, %s decided within %s and %s %s feasible"
            .formatted(
                trials.size(),
                trials.size() == 1 ? "trial" : "trials",
                inTime,
                seconds(limit),
                feasible,
                feasible == 1 ? "is" : "are");
    if (feasible == 0 || (inTime == 0 && feasible < trials.size())) {
      found.add(
          new StudyWarning(
              "gate-admits-none",
              figures
                  + ", so the gate tells no policy from another. Check that these policies can"
                  + " meet the limit: an alarm on 3 x 60 s needs over 180 s."));
    } else if (feasible == trials.size() || inTime == trials.size()) {
      found.add(
          new StudyWarning(
              "gate-admits-all",
              figures
                  + ", so the limit on decision lag rules nothing out. Check that it is as strict"
                  + " as your SLO needs."));
    }
  }

  private void unequalStarts(List<Trial> trials) {
    List<String> uneven = new ArrayList<>();
    Standings.grouped(trials, Trial::getMix)
        .forEach(
            (mix, own) -> {
              List<String> counts =
                  own.stream()
                      .map(Trial::getStartCount)
                      .filter(Objects::nonNull)
                      .distinct()
                      .sorted()
                      .map(String::valueOf)
                      .toList();
              if (counts.size() > 1) {
                uneven.add(mix + " (" + list(counts) + ")");
              }
            });
    about(
        "unequal-start",
        uneven,
        "Trials began at different counts on mix %s, so their breach and cost do not compare."
            + " Reset the fleet between runs.");
  }

  /** The decision may have come before the poll that showed it, and the onset late in a bucket. */
  private static boolean isUndetermined(TrialMeasurement run, double limit) {
    Trial trial = run.getTrial();
    if (trial.getOutcome() != Outcome.DECIDED) {
      return false;
    }
    double lag = Gate.lag(trial);
    return lag > limit
        && lag - requireNonNull(trial.getUncertaintySeconds()) - run.getOnsetBucketSeconds()
            <= limit;
  }

  private void aboutRuns(String code, Predicate<TrialMeasurement> applies, String message) {
    about(
        code,
        measurements.stream().filter(applies).map(run -> run.getTrial().getRunId()).toList(),
        message);
  }

  private void about(String code, List<String> subjects, String message) {
    if (!subjects.isEmpty()) {
      found.add(new StudyWarning(code, message.formatted(list(subjects))));
    }
  }
}
