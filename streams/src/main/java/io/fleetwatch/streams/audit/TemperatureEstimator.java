package io.fleetwatch.streams.audit;

import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;

import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Estimates the temperature at which greedy requests were really sampled, by maximum likelihood.
 * Give it token records in any order; it keeps a few sums, and two estimators' sums can be added.
 *
 * <p>Sampling picks a token with weight {@code exp(-gap / temperature)}, and that stays true within
 * any subset of the tokens, so the unlisted ones need no guessing. The last listed token is left
 * out of the subset, because some servers list it only for having been emitted.
 *
 * <p>The estimate is the <em>rivals</em> fit, which asks which of the lesser tokens a violation
 * chose, and holds however few requests or positions leak. The <em>whole</em> fit also counts how
 * often the best token won between a record's first and last violation. That reads low when a leak
 * comes and goes, so it only helps to recognise a penalty.
 */
public final class TemperatureEstimator {
  /** What the violations look like. */
  public sealed interface Estimate {
    /** A phrase for people. */
    String describe();
  }

  /**
   * Sampling at a temperature.
   *
   * @param error one standard error
   */
  public record Temperature(double value, double error) implements Estimate {
    @Override
    public String describe() {
      return String.format(
          Locale.ROOT, "sampled at a temperature of about %.2f (± %.2f)", value, 2 * error);
    }
  }

  /** Choices that go by rank, or stop dead at some gap, as no temperature makes them. */
  public record Penalty() implements Estimate {
    @Override
    public String describe() {
      return "it looks like a penalty, not a temperature";
    }
  }

  /** Too few violations, or lists too short, to tell. */
  public record Unknown() implements Estimate {
    @Override
    public String describe() {
      return "unknown so far; it can take some hundreds of violations, with raw logprobs and top_logprobs of 5";
    }
  }

  /** Inverse temperatures from 1/8 to 45, each the square root of two times the one before. */
  private static final int GRID = 18;

  private static final double LEAST_INVERSE = 0.125;
  private static final double STEP = Math.log(2) / 2;

  /** Longer lists add little, and tokens further behind have no weight at any temperature here. */
  private static final int MAX_RANKS = 8;

  private static final double MAX_GAP = 100;
  private static final int MIN_VIOLATIONS = 20;
  private static final double MAX_RELATIVE_ERROR = 0.25;

  // A series is an observed sum, then its expectation at each point of the grid.
  private static final int SERIES = 1 + GRID;
  private static final int RIVAL_GAP = 0;
  private static final int WHOLE_GAP = SERIES;
  private static final int RUNNER_UP = 2 * SERIES;
  private static final int RUNNER_UP_VARIANCE = 3 * SERIES;
  private static final int VIOLATIONS = 4 * SERIES;

  private final double[] sums = new double[VIOLATIONS + 1 + RunnerUpWins.SUMS];
  private final RunnerUpWins duels = new RunnerUpWins(sums, VIOLATIONS + 1);
  private final double[] gaps = new double[MAX_RANKS];
  private final double[] weights = new double[2 * MAX_RANKS];

  /**
   * Learns from a record, if it is a greedy request's and has a violation.
   *
   * @return how many tokens were used
   */
  public int add(TokenBatch batch) {
    Sampling sampling = batch.getSampling();
    if (!sampling.getGreedy()
        || sampling.getExcuse() != null
        || sampling.getBiasRange() != 0
        || sampling.getLogprobs() == LogprobKind.PROCESSED) {
      return 0;
    }
    int judgedFrom = sampling.getJudgedFrom() - batch.getFirstPosition();
    int first = -1;
    int last = -1;
    for (TokenColumns token = TokenColumns.of(batch); token.next(); ) {
      if (token.index() >= judgedFrom && !token.blind() && gap(token) > TIE) {
        last = token.index();
        first = first < 0 ? last : first;
      }
    }
    for (TokenColumns token = TokenColumns.of(batch); token.next() && token.index() <= last; ) {
      if (token.index() >= first && !token.blind()) {
        add(token, token.index() > first && token.index() < last);
      }
    }
    return first < 0 ? 0 : last - first + 1;
  }

  /** Adds another estimator's {@link #sums}. */
  void add(List<Double> more) {
    for (int i = 0; i < more.size(); i++) {
      sums[i] += more.get(i);
    }
  }

  void add(TemperatureEstimator other) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += other.sums[i];
    }
  }

  List<Double> sums() {
    return Arrays.stream(sums).boxed().toList();
  }

  public Estimate estimate() {
    if (sums[VIOLATIONS] < MIN_VIOLATIONS) {
      return new Unknown();
    }
    Fit rivals = fit(RIVAL_GAP);
    if (favoursRunnerUp(rivals) || duels.lookLikePenalty()) {
      return new Penalty();
    }
    if (rivals.point <= 0
        || rivals.point >= GRID - 1
        || rivals.relativeError() > MAX_RELATIVE_ERROR) {
      return new Unknown();
    }
    return new Temperature(1 / rivals.inverse(), rivals.relativeError() / rivals.inverse());
  }

  private static double gap(TokenColumns token) {
    return (double) token.best() - token.logprob();
  }

  private void add(TokenColumns token, boolean leaking) {
    int ranks = 0;
    while (ranks < Math.min(token.listed() - 1, MAX_RANKS)
        && token.best() - token.alternative(ranks) < MAX_GAP) {
      gaps[ranks] = (double) token.best() - token.alternative(ranks);
      ranks++;
    }
    double gap = Math.max(0, gap(token));
    if (ranks < 2 || !(gap <= gaps[ranks - 1] + TIE)) {
      return;
    }
    if (leaking) {
      observe(gap, 0, ranks, WHOLE_GAP);
      if (gaps[1] > TIE && gap <= gaps[1] + TIE) {
        duels.add(gaps[1], gap > TIE);
      }
    }
    if (gap <= TIE) {
      return;
    }
    int runnerUp = 1;
    while (runnerUp < ranks && gaps[runnerUp] <= TIE) {
      runnerUp++;
    }
    if (ranks - runnerUp >= 2) {
      sums[VIOLATIONS]++;
      observe(gap, runnerUp, ranks, RIVAL_GAP);
      if (!leaking) {
        observe(gap, runnerUp, ranks, WHOLE_GAP);
      }
    }
  }

  /** Records a choice among the ranks from {@code from} up to {@code to}. */
  private void observe(double gap, int from, int to, int series) {
    double lead = gaps[from];
    sums[series] += gap - lead;
    // Rounded logprobs tie often, and nothing tells tied tokens apart.
    int tied = 0;
    for (int rank = from; rank < to; rank++) {
      tied += gaps[rank] - lead <= TIE ? 1 : 0;
      weights[rank] = Math.exp((lead - gaps[rank]) * LEAST_INVERSE);
      weights[MAX_RANKS + rank] = Math.exp((lead - gaps[rank]) * LEAST_INVERSE * Math.sqrt(2));
    }
    if (series == RIVAL_GAP && gap - lead <= TIE) {
      sums[RUNNER_UP]++;
    }
    for (int point = 0; point < GRID; point++) {
      int row = (point % 2) * MAX_RANKS;
      double total = 0;
      double weighted = 0;
      for (int rank = from; rank < to; rank++) {
        double weight = weights[row + rank];
        total += weight;
        weighted += weight * (gaps[rank] - lead);
        // Two points on, the inverse temperature has doubled.
        weights[row + rank] = weight < 1e-100 ? 0 : weight * weight;
      }
      sums[series + 1 + point] += weighted / total;
      if (series == RIVAL_GAP) {
        double chance = Math.min(1, tied / total);
        sums[RUNNER_UP + 1 + point] += chance;
        sums[RUNNER_UP_VARIANCE + 1 + point] += chance * (1 - chance);
      }
    }
  }

  /**
   * Where the expected gaps match the observed ones.
   *
   * @param point a place on the grid, between its points as a rule
   * @param information Fisher's, about the inverse temperature
   */
  private record Fit(double point, double information) {
    double inverse() {
      return LEAST_INVERSE * Math.exp(point * STEP);
    }

    double relativeError() {
      return 1 / (Math.sqrt(information) * inverse());
    }
  }

  private Fit fit(int series) {
    double low = 0;
    double high = GRID - 1;
    for (int i = 0; i < 30; i++) {
      double middle = (low + high) / 2;
      if (expected(series, middle) > sums[series]) {
        low = middle;
      } else {
        high = middle;
      }
    }
    double point = high == GRID - 1 ? high : low;
    return new Fit(point, -slope(series, point));
  }

  /**
   * A penalty hands the place to the next token in rank, where sampling goes by the gaps. This is
   * the score test for a preference for the runner-up, beyond what the fitted temperature gives it.
   */
  private boolean favoursRunnerUp(Fit fit) {
    if (sums[RUNNER_UP] == sums[VIOLATIONS]) {
      // No temperature fits better than zero, so ask the whole fit what there should have been.
      return sums[VIOLATIONS] - expected(RUNNER_UP, fit(WHOLE_GAP).point) > 10;
    }
    double excess = sums[RUNNER_UP] - expected(RUNNER_UP, fit.point);
    double covariance = slope(RUNNER_UP, fit.point);
    double variance =
        expected(RUNNER_UP_VARIANCE, fit.point) - covariance * covariance / fit.information;
    return excess > 4.5 * Math.sqrt(variance) && excess > 0.02 * sums[VIOLATIONS];
  }

  /** The series are close to power laws, so they are interpolated in logarithms. */
  private double expected(int series, double point) {
    int below = Math.min((int) point, GRID - 2);
    double share = point - below;
    return Math.pow(sums[series + 1 + below], 1 - share)
        * Math.pow(sums[series + 2 + below], share);
  }

  /** The derivative of an expectation by the inverse temperature. */
  private double slope(int series, double point) {
    double low = Math.max(0, point - 0.5);
    double high = Math.min(GRID - 1, point + 0.5);
    return (expected(series, high) - expected(series, low))
        / (LEAST_INVERSE * (Math.exp(high * STEP) - Math.exp(low * STEP)));
  }
}
