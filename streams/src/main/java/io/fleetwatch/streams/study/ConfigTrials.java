package io.fleetwatch.streams.study;

import static io.fleetwatch.streams.study.Figures.list;

import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Trial;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One configuration's trials, and the standing that they give it. */
final class ConfigTrials {
  private static final int REASONS_LISTED = 5;

  /** The sum is exact, so that a trial which comes and goes leaves no trace in it. */
  private record Costs(int trials, BigDecimal sum) {
    @Nullable Costs plus(Costs other) {
      return trials + other.trials == 0
          ? null
          : new Costs(trials + other.trials, sum.add(other.sum));
    }

    double mean() {
      return sum.divide(BigDecimal.valueOf(trials), MathContext.DECIMAL128).doubleValue();
    }
  }

  private final TrialSet all = TrialSet.where(judged -> true);
  private final TrialSet failed = TrialSet.where(judged -> !judged.trial().getFeasible());
  private final TrialSet withoutCost = TrialSet.where(judged -> judged.trial().getCost() == null);
  private final TrialSet byBreach = TrialSet.byGreatest(Trial::getBreachPercent);
  private final TrialSet byLag =
      TrialSet.byGreatest(
          trial -> trial.getOutcome() == Outcome.DECIDED ? trial.getDecisionLagSeconds() : null);
  private final Map<String, Costs> costsByMix = new TreeMap<>();

  void count(JudgedTrial judged, int change) {
    List.of(all, failed, withoutCost, byBreach, byLag).forEach(set -> set.count(judged, change));
    Double cost = judged.trial().getCost();
    costsByMix.merge(
        judged.trial().getMix(),
        new Costs(change, new BigDecimal(cost == null ? 0 : change * cost)),
        Costs::plus);
  }

  boolean isEmpty() {
    return all.size() == 0;
  }

  /** Those of the study's mixes that it has not run. */
  List<String> missing(Set<String> mixes) {
    return mixes.stream().filter(mix -> !costsByMix.containsKey(mix)).toList();
  }

  ConfigStanding standing(List<String> missingMixes) {
    List<String> reasons = new ArrayList<>();
    failed.all().stream()
        .limit(REASONS_LISTED)
        .map(JudgedTrial::trial)
        .forEach(trial -> reasons.add(trial.getRunId() + ": " + trial.getReason()));
    if (failed.size() > REASONS_LISTED) {
      reasons.add(failed.size() - REASONS_LISTED + " more of its trials are infeasible");
    }
    if (!missingMixes.isEmpty()) {
      reasons.add("has no trial on mix " + list(missingMixes));
    }
    Trial first = all.first().trial();
    Trial worst = worst(byBreach);
    Trial slowest = worst(byLag);
    return ConfigStanding.newBuilder()
        .setConfig(first.getConfig())
        .setFamily(first.getFamily())
        .setFeasible(reasons.isEmpty())
        .setWorstMix(worst == null ? null : worst.getMix())
        .setBreachPercent(worst == null ? null : worst.getBreachPercent())
        .setBreachSource(worst == null ? null : worst.getBreachSource())
        .setWorstDecisionLagSeconds(slowest == null ? null : slowest.getDecisionLagSeconds())
        .setCost(cost())
        .setReasons(reasons)
        .build();
  }

  /** Null if any trial lacks the figure, since that trial might be the worst. */
  private @Nullable Trial worst(TrialSet byFigure) {
    return byFigure.size() == all.size() ? byFigure.first().trial() : null;
  }

  private @Nullable Double cost() {
    return withoutCost.size() > 0
        ? null
        : costsByMix.values().stream().mapToDouble(Costs::mean).sum();
  }
}
