package io.fleetwatch.app.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Samples from made-up logits the way real servers do. It knows the whole vocabulary, and shares no
 * code with the rules that it tests.
 */
final class ReferenceSampler {
  static final int VOCABULARY = 24;
  static final int END = 0;
  static final int BIASED = 3;

  /** Where an engine applies the temperature among its truncations. */
  enum Order {
    TEMPERATURE_MIN_P_TOP_K_TOP_P,
    TEMPERATURE_TOP_K_TOP_P_MIN_P,
    TOP_K_TOP_P_MIN_P_TEMPERATURE
  }

  /** A temperature of 0 is greedy. The bias is on the token {@link #BIASED}. */
  record Knobs(
      double temperature,
      int topK,
      double topP,
      double minP,
      double presencePenalty,
      double bias,
      int minTokens) {

    static Knobs plain(double temperature, int topK, double topP, double minP) {
      return new Knobs(temperature, topK, topP, minP, 0, 0, 0);
    }
  }

  /** One position: the token taken, and every token's logprob as the server would report it. */
  static final class Step {
    final int emitted;
    final double[] logprobs;
    final int[] ranked;

    Step(int emitted, double[] logprobs) {
      this.emitted = emitted;
      this.logprobs = logprobs;
      this.ranked = ranked(logprobs);
    }

    boolean missesTheBest() {
      return logprobs[ranked[0]] - logprobs[emitted] > 1e-3;
    }
  }

  private ReferenceSampler() {}

  static List<Step> generate(
      Random random, Knobs knobs, Order order, boolean processed, int length) {
    double sharpness = 0.3 + 4 * random.nextDouble();
    boolean[] seen = new boolean[VOCABULARY];
    List<Step> steps = new ArrayList<>();
    for (int position = 0; position < length; position++) {
      double[] logits = new double[VOCABULARY];
      // As coarse as bfloat16, so that ties are common.
      Arrays.setAll(logits, id -> Math.rint(random.nextGaussian() * sharpness * 8) / 8);
      double[] scores = logits.clone();
      Arrays.setAll(scores, id -> scores[id] - (seen[id] ? knobs.presencePenalty() : 0));
      scores[BIASED] += knobs.bias();
      if (position < knobs.minTokens()) {
        scores[END] = Double.NEGATIVE_INFINITY;
      }
      int emitted =
          knobs.temperature() == 0 ? ranked(scores)[0] : sample(random, scores, knobs, order);
      seen[emitted] = true;
      steps.add(new Step(emitted, logSoftmax(processed ? scores : logits)));
    }
    return steps;
  }

  private static int sample(Random random, double[] scores, Knobs knobs, Order order) {
    int[] ranked = ranked(scores);
    if (order != Order.TOP_K_TOP_P_MIN_P_TEMPERATURE) {
      Arrays.setAll(scores, id -> scores[id] / knobs.temperature());
    }
    if (order == Order.TEMPERATURE_MIN_P_TOP_K_TOP_P) {
      minP(scores, ranked, knobs);
    }
    for (int rank = knobs.topK(); knobs.topK() > 0 && rank < VOCABULARY; rank++) {
      scores[ranked[rank]] = Double.NEGATIVE_INFINITY;
    }
    double[] logprobs = logSoftmax(scores);
    double ahead = 0;
    for (int id : ranked) {
      if (knobs.topP() < 1 && ahead >= knobs.topP()) {
        scores[id] = Double.NEGATIVE_INFINITY;
      }
      ahead += Math.exp(logprobs[id]);
    }
    minP(scores, ranked, knobs);
    if (order == Order.TOP_K_TOP_P_MIN_P_TEMPERATURE) {
      Arrays.setAll(scores, id -> scores[id] / knobs.temperature());
    }
    logprobs = logSoftmax(scores);
    double dart = random.nextDouble();
    for (int id : ranked) {
      dart -= Math.exp(logprobs[id]);
      if (dart < 0) {
        return id;
      }
    }
    return ranked[0];
  }

  private static void minP(double[] scores, int[] ranked, Knobs knobs) {
    double least = scores[ranked[0]] + Math.log(knobs.minP());
    Arrays.setAll(scores, id -> scores[id] < least ? Double.NEGATIVE_INFINITY : scores[id]);
  }

  private static double[] logSoftmax(double[] scores) {
    double best = Double.NEGATIVE_INFINITY;
    for (double score : scores) {
      best = Math.max(best, score);
    }
    double total = 0;
    for (double score : scores) {
      total += Math.exp(score - best);
    }
    double shift = best + Math.log(total);
    double[] logprobs = new double[scores.length];
    Arrays.setAll(logprobs, id -> scores[id] - shift);
    return logprobs;
  }

  private static int[] ranked(double[] scores) {
    int[] ids = new int[scores.length];
    for (int id = 0; id < ids.length; id++) {
      int at = id;
      for (; at > 0 && scores[ids[at - 1]] < scores[id]; at--) {
        ids[at] = ids[at - 1];
      }
      ids[at] = id;
    }
    return ids;
  }
}
