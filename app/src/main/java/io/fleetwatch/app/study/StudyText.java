package io.fleetwatch.app.study;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.FamilyStanding;
import io.fleetwatch.schemas.lag.Outcome;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A study's result in words and cells, the same in the terminal and in the report. */
final class StudyText {
  static final String EXCUSED = "Feasible without a decision in time";
  static final String BUCKET_BREACH =
      "* The share of latency buckets above the SLO, not of requests: the run has no tallies.";
  static final String BUCKET_ONSET =
      "The run has no spike, so its lags count from the start of a metric bucket, and may be off by that bucket's width.";
  private static final String NONE = "-";

  /** Headings as {@link TextTable} takes them, and the cells under them. */
  record Grid(List<String> headings, List<List<String>> rows) {}

  private StudyText() {}

  static String scope(StudyResult result) {
    Ranking ranking = result.ranking();
    Double breach = ranking.getMaxBreachPercent();
    Double weight = ranking.getCostWeight();
    return "%s, %s. Limit%s: %s of decision lag%s. Order: feasible first, then %s.%s"
        .formatted(
            counted(ranking.getConfigs().size(), "configuration"),
            counted(result.trials().size(), "trial"),
            breach == null ? "" : "s",
            seconds(ranking.getLimitSeconds()),
            breach == null ? "" : ", " + number(breach, 2) + "% breach",
            weight == null
                ? "worst breach, then cost"
                : "worst breach and cost, with cost weighing " + number(weight, 2),
            hasUnknownBreach(ranking)
                ? " Where breach is unknown, the worst decision lag decides."
                : "");
  }

  static String verdict(StudyResult result) {
    Ranking ranking = result.ranking();
    String verdict =
        ranking.getConfigs().stream()
            .filter(config -> config.getConfig().equals(ranking.getWinner()))
            .map(c -> "Winner: %s (%s)".formatted(c.getConfig(), grounds(c)))
            .findFirst()
            .orElse("No winner: no configuration is feasible");
    return verdict
        + (ranking.getSettled() ? "." : ". Provisional: late events may still change this.");
  }

  private static String grounds(ConfigStanding winner) {
    if (winner.getBreachPercent() == null) {
      return "breach unknown, worst decision lag " + seconds(winner.getWorstDecisionLagSeconds());
    }
    return "worst breach %s%s, cost %s"
        .formatted(
            percent(winner.getBreachPercent()),
            isFromBuckets(winner.getBreachSource()) ? " of latency buckets" : "",
            winner.getCost() == null ? "unknown" : cost(winner.getCost()));
  }

  private static boolean hasUnknownBreach(Ranking ranking) {
    return ranking.getConfigs().stream().anyMatch(config -> config.getBreachPercent() == null);
  }

  /** An infeasible configuration gets no rank, so that nobody reads it as the runner-up. */
  static Grid configs(StudyResult result) {
    List<String> headings =
        new ArrayList<>(
            List.of(">rank", "<configuration", "<feasible", ">worst breach", "<on mix", ">cost"));
    if (hasUnknownBreach(result.ranking())) {
      headings.add(">worst decision");
    }
    List<List<String>> rows = new ArrayList<>();
    for (ConfigStanding c : result.ranking().getConfigs()) {
      List<String> cells =
          List.of(
              rank(c.getFeasible(), rows),
              c.getConfig(),
              yesNo(c.getFeasible()),
              breach(c.getBreachPercent(), isFromBuckets(c.getBreachSource())),
              orNone(c.getWorstMix()),
              cost(c.getCost()),
              seconds(c.getWorstDecisionLagSeconds()));
      rows.add(cells.subList(0, headings.size()));
    }
    return new Grid(headings, rows);
  }

  static boolean hasFamilies(Ranking ranking) {
    return ranking.getConfigs().stream().anyMatch(c -> !c.getFamily().equals(c.getConfig()));
  }

  static Grid families(StudyResult result) {
    List<List<String>> rows = new ArrayList<>();
    for (FamilyStanding f : result.ranking().getFamilies()) {
      rows.add(
          List.of(
              rank(f.getFeasible(), rows),
              f.getFamily(),
              yesNo(f.getFeasible()),
              f.getBestConfig(),
              breach(f.getBreachPercent(), isFromBuckets(f.getBreachSource())),
              orNone(f.getWorstMix()),
              cost(f.getCost())));
    }
    return new Grid(
        List.of(
            ">rank",
            "<family",
            "<feasible",
            "<best configuration",
            ">worst breach",
            "<on mix",
            ">cost"),
        rows);
  }

  static Grid trials(StudyResult result) {
    return new Grid(
        List.of(
            "<run",
            "<configuration",
            "<feasible",
            "<mix",
            "<outcome",
            ">decision",
            ">availability",
            ">peak",
            ">breach",
            ">cost"),
        result.trials().stream()
            .map(
                t ->
                    List.of(
                        t.getRunId(),
                        t.getConfig(),
                        yesNo(t.getFeasible()),
                        t.getMix(),
                        Records.word(t.getOutcome()),
                        lag(decisionLag(t), hasBucketOnset(t)),
                        lag(seconds(t.getAvailabilityLagSeconds()), hasBucketOnset(t)),
                        lag(seconds(t.getPeakLagSeconds()), hasBucketOnset(t)),
                        breach(t.getBreachPercent(), isFromBuckets(t.getBreachSource())),
                        cost(t.getCost())))
            .toList());
  }

  static List<String> key(StudyResult result) {
    List<Trial> trials = result.trials();
    List<String> key = new ArrayList<>();
    key.add(
        "Lags run from the rise in load until the policy asked for more (decision), more was in service (availability), and it asked for the most (peak). Only the decision is gated.");
    if (trials.stream().anyMatch(StudyText::isUncertain)) {
      key.add("A range means that only polls show the decision; its upper end is what counts.");
    }
    if (trials.stream().anyMatch(StudyText::hasBucketOnset)) {
      key.add("~ " + BUCKET_ONSET);
    }
    if (trials.stream().anyMatch(t -> isFromBuckets(t.getBreachSource()))) {
      key.add(BUCKET_BREACH);
    }
    return key;
  }

  static List<String> excused(List<Trial> trials) {
    return trials.stream()
        .filter(StudyText::isExcused)
        .map(t -> t.getRunId() + ": " + t.getReason())
        .toList();
  }

  private static boolean isExcused(Trial trial) {
    Double lag = trial.getDecisionLagSeconds();
    boolean inTime =
        trial.getOutcome() == Outcome.DECIDED && lag != null && lag <= trial.getLimitSeconds();
    return trial.getFeasible() && !inTime;
  }

  static String decisionLag(Trial trial) {
    Double lag = trial.getDecisionLagSeconds();
    return lag != null && isUncertain(trial)
        ? number(lag - uncertainty(trial), 1) + "-" + seconds(lag)
        : seconds(lag);
  }

  static String seconds(@Nullable Double seconds) {
    return seconds == null ? NONE : number(seconds, 1) + " s";
  }

  static String percent(@Nullable Double percent) {
    return percent == null ? NONE : String.format(Locale.ROOT, "%.1f%%", percent);
  }

  static String number(double value, int decimals) {
    return BigDecimal.valueOf(value)
        .setScale(decimals, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static String breach(@Nullable Double percent, boolean fromBuckets) {
    return percent(percent) + (fromBuckets ? "*" : "");
  }

  private static String lag(String lag, boolean approximate) {
    return approximate && !lag.equals(NONE) ? "~" + lag : lag;
  }

  private static String cost(@Nullable Double cost) {
    return cost == null ? NONE : String.format(Locale.ROOT, "%.3f", cost);
  }

  private static boolean isUncertain(Trial trial) {
    return uncertainty(trial) > 0;
  }

  private static double uncertainty(Trial trial) {
    return Objects.requireNonNullElse(trial.getUncertaintySeconds(), 0.0);
  }

  /** Whether a trial's onset is the start of a metric bucket, for want of a spike. */
  static boolean hasBucketOnset(Trial trial) {
    return trial.getOnsetBucketSeconds() != null;
  }

  private static boolean isFromBuckets(@Nullable String breachSource) {
    return "latency-buckets".equals(breachSource);
  }

  static boolean ranksByBuckets(StudyResult result) {
    return result.ranking().getConfigs().stream().anyMatch(c -> isFromBuckets(c.getBreachSource()));
  }

  private static String rank(boolean feasible, List<?> above) {
    return feasible ? Integer.toString(above.size() + 1) : NONE;
  }

  private static String yesNo(boolean feasible) {
    return feasible ? "yes" : "no";
  }

  private static String orNone(@Nullable String text) {
    return Objects.requireNonNullElse(text, NONE);
  }

  private static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
