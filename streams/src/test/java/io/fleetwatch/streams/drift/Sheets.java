package io.fleetwatch.streams.drift;

import io.fleetwatch.schemas.drift.AnswerSheet;
import io.fleetwatch.schemas.drift.AnswerStep;
import io.fleetwatch.schemas.drift.FixedAnswer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Answer sheets of made-up models. */
final class Sheets {
  private static final int PROMPTS = 48;
  private static final int WORDS = 60;

  private Sheets() {}

  /**
   * Seeded by the replica's name.
   *
   * @param error how far the replica's weights move every logit
   * @param noise how far a batch does
   * @param grid what logits are rounded to, or 0
   */
  static AnswerSheet sheet(String replica, double error, double noise, double grid) {
    Random batches = new Random(replica.hashCode());
    List<FixedAnswer> answers = new ArrayList<>();
    for (int n = 0; n < 2 * PROMPTS; n++) {
      Random model = new Random(n / 2 * 7919L);
      Random weights = new Random(n / 2 * 104_729L + Double.hashCode(error));
      double[] logits = new double[WORDS];
      for (int word = 0; word < WORDS; word++) {
        double logit =
            2 * model.nextGaussian()
                + error * weights.nextGaussian()
                + noise * batches.nextGaussian()
                - 8;
        logits[word] = grid == 0 ? logit : Math.rint(logit / grid) * grid;
      }
      List<Integer> listed =
          IntStream.range(0, WORDS)
              .boxed()
              .sorted(Comparator.comparingDouble(word -> -logits[word]))
              .limit(20)
              .toList();
      answers.add(
          new FixedAnswer(
              n / 2,
              30,
              List.of(
                  new AnswerStep(
                      listed.get(0),
                      listed,
                      listed.stream().map(word -> (float) logits[word]).toList()))));
    }
    return new AnswerSheet("chat", replica, "llama", "b1", "prompts", Instant.EPOCH, answers);
  }

  static AnswerSheet sheet(String replica, double error) {
    return sheet(replica, error, 0.03, 0);
  }

  static AnswerSheet silent(String replica) {
    return AnswerSheet.newBuilder(sheet(replica, 0)).setAnswers(List.of()).build();
  }
}
