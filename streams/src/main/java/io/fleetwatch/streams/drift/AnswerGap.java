package io.fleetwatch.streams.drift;

import io.fleetwatch.schemas.drift.AnswerStep;
import io.fleetwatch.schemas.drift.FixedAnswer;
import java.util.List;

/** How far apart two answers to one prompt are, as a mean square of logprobs. */
final class AnswerGap {
  /** Keeps a few wild values from deciding a whole comparison. */
  private static final double WIDEST = 3;

  /** bfloat16 spaces its values so, for logits from 128 down to 8. */
  private static final double[] GRIDS = {1, 0.5, 0.25, 0.125, 0.0625};

  private static final double GRID_TOLERANCE = 0.004;

  /** Fewer values than this could lie on a grid by chance. */
  private static final int LEAST_ON_GRID = 5;

  private AnswerGap() {}

  /** Whether its first position has a list that says something of the model. */
  static boolean isUsable(FixedAnswer answer) {
    return !answer.getSteps().isEmpty() && isUsable(answer.getSteps().get(0));
  }

  /** For two usable answers, up to the first token at which they part, and including it. */
  static double between(FixedAnswer one, FixedAnswer other) {
    double sum = 0;
    int positions = 0;
    boolean together = true;
    while (together && positions < Math.min(one.getSteps().size(), other.getSteps().size())) {
      AnswerStep mine = one.getSteps().get(positions);
      AnswerStep theirs = other.getSteps().get(positions);
      if (!isUsable(mine) || !isUsable(theirs)) {
        break;
      }
      sum += between(mine, theirs);
      positions++;
      together = mine.getToken() == theirs.getToken();
    }
    return sum / positions;
  }

  /** The share of the first position's listed tokens that both answers have. */
  static double shared(FixedAnswer one, FixedAnswer other) {
    List<Integer> mine = one.getSteps().get(0).getListed();
    List<Integer> theirs = other.getSteps().get(0).getListed();
    return mine.stream().filter(theirs::contains).count()
        / (double) Math.min(mine.size(), theirs.size());
  }

  /**
   * The gap that rounding alone leaves between two such answers. A server may round the same way in
   * every batch, and then its own noise hides what other hardware would show.
   */
  static double rounding(FixedAnswer answer) {
    List<Float> values = answer.getSteps().get(0).getLogprobs();
    for (double grid : GRIDS) {
      if (values.size() >= LEAST_ON_GRID
          && values.stream()
              .allMatch(
                  value ->
                      Math.abs(Math.IEEEremainder(value - values.get(0), grid)) < GRID_TOLERANCE)) {
        return grid * grid / 6;
      }
    }
    return 0;
  }

  /** A flat list is a broken model's, and two of those must not pass for the same model. */
  private static boolean isUsable(AnswerStep step) {
    List<Float> values = step.getLogprobs();
    return values.size() >= 2
        && values.size() == step.getListed().size()
        && values.stream().allMatch(Float::isFinite)
        && values.stream().anyMatch(value -> value.floatValue() != values.get(0));
  }

  /**
   * Lists are centred, since an error in the normaliser moves every value at once. A token that one
   * list lacks is taken to be as close as that list's last value allows.
   */
  private static double between(AnswerStep one, AnswerStep other) {
    int length = Math.min(one.getListed().size(), other.getListed().size());
    double[] mine = centred(one, length);
    double[] theirs = centred(other, length);
    List<Integer> myTokens = one.getListed().subList(0, length);
    List<Integer> theirTokens = other.getListed().subList(0, length);
    double sum = 0;
    for (int rank = 0; rank < length; rank++) {
      sum += square(mine[rank], theirs, theirTokens.indexOf(myTokens.get(rank)));
      sum += square(theirs[rank], mine, myTokens.indexOf(theirTokens.get(rank)));
    }
    return sum / (2 * length);
  }

  private static double square(double value, double[] others, int match) {
    double gap =
        match >= 0
            ? Math.abs(value - others[match])
            : Math.max(0, value - others[others.length - 1]);
    return Math.pow(Math.min(gap, WIDEST), 2);
  }

  private static double[] centred(AnswerStep step, int length) {
    List<Float> values = step.getLogprobs().subList(0, length);
    double mean = values.stream().mapToDouble(Float::doubleValue).sum() / length;
    return values.stream().mapToDouble(value -> value - mean).toArray();
  }
}
