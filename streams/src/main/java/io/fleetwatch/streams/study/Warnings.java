package io.fleetwatch.streams.study;

import static io.fleetwatch.streams.study.Figures.list;
import static io.fleetwatch.streams.study.Figures.seconds;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.fleets.Run;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.StudyWarning;
import io.fleetwatch.schemas.lag.Trial;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reasons to doubt a ranking, at most one for each code. */
final class Warnings {
  private final List<TrialSet> sets = new ArrayList<>();
  private final TrialSet trials = where(judged -> true);
  private final TrialSet feasible = where(judged -> judged.trial().getFeasible());
  private final TrialSet inTime =
      where(judged -> Gate.isInTime(judged.trial(), judged.trial().getLimitSeconds()));
  private final TrialSet undetermined = where(Warnings::isUndetermined);
  private final TrialSet blocked = where(judged -> judged.trial().getOutcome() == Outcome.BLOCKED);
  private final TrialSet preScaled = where(judged -> judged.trial().getPreScaledSeconds() != null);
  private final TrialSet pollOnly =
      where(judged -> judged.trial().getPollOnly() || judged.measurement().getPreScaledByPoll());
  private final TrialSet noData = where(judged -> judged.trial().getOutcome() == Outcome.NO_DATA);
  private final TrialSet breachUnknown = where(judged -> judged.trial().getBreachPercent() == null);
  private final TrialSet runningTotals = where(judged -> judged.measurement().getRunningTotals());
  private final TrialSet outsideRise = where(judged -> judged.measurement().getOutsideRise());
  private final TrialSet badInput = where(judged -> run(judged).getBadInput() != null);
  private final TrialSet inputAssumed = where(judged -> run(judged).getInputAssumed() != null);

  /** For each mix, how many trials began at each count. */
  private final Map<String, Map<Integer, Integer>> starts = new TreeMap<>();

  void count(JudgedTrial judged, int change) {
    sets.forEach(set -> set.count(judged, change));
    Integer start = judged.trial().getStartCount();
    if (start != null) {
      starts
          .computeIfAbsent(judged.trial().getMix(), mix -> new TreeMap<>())
          .merge(start, change, (a, b) -> a + b == 0 ? null : a + b);
    }
  }

  List<StudyWarning> all(SortedMap<String, List<String>> missingMixes, double limit) {
    return Stream.of(
            gate(limit),
            aboutRuns(
                "gate-undetermined",
                undetermined,
                "The limit of "
                    + seconds(limit)
                    + " lies inside the uncertainty of the decision lag in %s, which counts as too slow."
                    + " Record scaling activities and the spike, or poll more often."),
            about(
                "missing-mix",
                missingMixes.entrySet(),
                config -> config.getKey() + " (" + list(config.getValue()) + ")",
                "A configuration is feasible only once it has run every mix. Still to run: %s."),
            aboutRuns(
                "blocked",
                blocked,
                "Every request for more capacity failed in %s, which tests the quota and not the policy."
                    + " Lift the block and run again."),
            aboutRuns(
                "pre-scaled",
                preScaled,
                "The policy scaled out before the onset in %s. That is no reaction to the load, and it"
                    + " flatters the breach. Start from a lighter load."),
            aboutRuns(
                "poll-only",
                pollOnly,
                "No scaling activity explains the rise in %s. It is credited to the policy and timed by"
                    + " polls, but a person may have made it."),
            about(
                "unequal-start",
                starts.entrySet().stream().filter(mix -> mix.getValue().size() > 1).toList(),
                mix -> mix.getKey() + " (" + list(mix.getValue().keySet(), String::valueOf) + ")",
                "Trials began at different counts on mix %s, so their breach and cost do not compare."
                    + " Reset the fleet between runs."),
            aboutRuns(
                "no-data",
                noData,
                "There is no onset or no capacity data in %s, so the policy's reaction is unknown."),
            aboutRuns(
                "breach-unknown",
                breachUnknown,
                "Nothing says how requests fared in %s. A configuration with such a run comes after"
                    + " those whose breach is known, by its worst decision lag, and its cost decides"
                    + " nothing. Add the load test's results, or latency for the whole run."),
            aboutRuns(
                "running-totals",
                runningTotals,
                "The tallies of %s only ever grow. If they are running totals, the breach is wrong."
                    + " Send each interval's own counts, or the load tool's own file."),
            aboutRuns(
                "outside-rise",
                outsideRise,
                "Something other than the policy raised the count in %s, so breach and cost are not the"
                    + " policy's alone. If the scaler under test calls the API, as Cluster Autoscaler"
                    + " does, give --external-scaler."),
            stated("bad-input", badInput, Run::getBadInput),
            stated("input-assumed", inputAssumed, Run::getInputAssumed))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<StudyWarning> gate(double limit) {
    int all = trials.size();
    String figures =
        "Of %s %s, %s decided within %s and %s %s feasible"
            .formatted(
                all,
                all == 1 ? "trial" : "trials",
                inTime.size(),
                seconds(limit),
                feasible.size(),
                feasible.size() == 1 ? "is" : "are");
    if (feasible.size() == 0 || (inTime.size() == 0 && feasible.size() < all)) {
      return Optional.of(
          new StudyWarning(
              "gate-admits-none",
              figures
                  + ", so the gate tells no policy from another. Check that these policies can"
                  + " meet the limit: an alarm on 3 x 60 s needs over 180 s."));
    }
    if (feasible.size() == all || inTime.size() == all) {
      return Optional.of(
          new StudyWarning(
              "gate-admits-all",
              figures
                  + ", so the limit on decision lag rules nothing out. Check that it is as strict"
                  + " as your SLO needs."));
    }
    return Optional.empty();
  }

  /** The decision may have come before the poll that showed it, and the onset late in a bucket. */
  private static boolean isUndetermined(JudgedTrial judged) {
    Trial trial = judged.trial();
    if (trial.getOutcome() != Outcome.DECIDED) {
      return false;
    }
    double lag = Gate.lag(trial);
    double limit = trial.getLimitSeconds();
    return lag > limit
        && lag
                - requireNonNull(trial.getUncertaintySeconds())
                - judged.measurement().getOnsetBucketSeconds()
            <= limit;
  }

  private TrialSet where(Predicate<JudgedTrial> condition) {
    TrialSet set = TrialSet.where(condition);
    sets.add(set);
    return set;
  }

  private static Run run(JudgedTrial judged) {
    return judged.measurement().getRun();
  }

  /** In the words of the first run that has any. */
  private static Optional<StudyWarning> stated(
      String code, TrialSet runs, Function<Run, @Nullable String> words) {
    return runs.all().stream()
        .findFirst()
        .map(first -> new StudyWarning(code, requireNonNull(words.apply(run(first)))));
  }

  private static Optional<StudyWarning> aboutRuns(String code, TrialSet runs, String message) {
    return about(code, runs.all(), judged -> judged.trial().getRunId(), message);
  }

  private static <T> Optional<StudyWarning> about(
      String code, Collection<T> subjects, Function<T, String> name, String message) {
    return subjects.isEmpty()
        ? Optional.empty()
        : Optional.of(new StudyWarning(code, message.formatted(list(subjects, name))));
  }
}
