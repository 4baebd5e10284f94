package io.fleetwatch.streams.audit;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.Arrays;
import java.util.Random;

/** A reference sampler over a made-up vocabulary, which shows only five alternatives. */
final class Leaks {
  private static final int VOCABULARY = 40;
  private static final int LISTED = 5;

  /** Chooses a rank, given every token's logprob, best first. */
  interface Sampler {
    int choose(double[] logprobs);
  }

  private final Random random;
  private final boolean listsEmitted;

  /** With {@code listsEmitted}, a token outside the list replaces its last entry, as on vLLM. */
  Leaks(long seed, boolean listsEmitted) {
    this.random = new Random(seed);
    this.listsEmitted = listsEmitted;
  }

  Sampler temperature(double temperature) {
    return logprobs -> {
      double[] weights = Arrays.stream(logprobs).map(p -> Math.exp(p / temperature)).toArray();
      double left = random.nextDouble() * Arrays.stream(weights).sum();
      int rank = 0;
      while (rank < VOCABULARY - 1 && (left -= weights[rank]) > 0) {
        rank++;
      }
      return rank;
    };
  }

  Sampler sometimes(double share, Sampler leak) {
    return logprobs -> random.nextDouble() < share ? leak.choose(logprobs) : 0;
  }

  /** Greedy, after a penalty on the share of tokens that have been seen before. */
  Sampler penalty(double size, double seen) {
    return logprobs -> {
      int best = 0;
      double bestScore = Double.NEGATIVE_INFINITY;
      for (int rank = 0; rank < VOCABULARY; rank++) {
        double score = logprobs[rank] - (random.nextDouble() < seen ? size : 0);
        if (score > bestScore) {
          best = rank;
          bestScore = score;
        }
      }
      return best;
    };
  }

  /** Replaces a record's tokens. Some positions are all but certain and some are wide open. */
  TokenBatch fill(TokenBatch batch, int tokens, Sampler sampler) {
    TokenColumns.Packer packer = new TokenColumns.Packer();
    for (int i = 0; i < tokens; i++) {
      double spread = 0.5 + 3 * random.nextDouble();
      double[] logits = new double[VOCABULARY];
      for (int rank = 1; rank < VOCABULARY; rank++) {
        logits[rank] = logits[rank - 1] - spread * random.nextExponential() / rank;
      }
      double total = Math.log(Arrays.stream(logits).map(Math::exp).sum());
      double[] logprobs = Arrays.stream(logits).map(logit -> logit - total).toArray();
      int chosen = sampler.choose(logprobs);
      float[] list = new float[LISTED];
      for (int rank = 0; rank < LISTED; rank++) {
        boolean replaced = listsEmitted && rank == LISTED - 1 && chosen > rank;
        list[rank] = (float) logprobs[replaced ? chosen : rank];
      }
      packer.add((float) logprobs[chosen], list);
    }
    packer.packInto(batch);
    return batch;
  }
}
