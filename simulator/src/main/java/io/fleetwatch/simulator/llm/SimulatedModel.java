package io.fleetwatch.simulator.llm;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A language model that knows a few words, and looks only at the last one to choose the next. */
final class SimulatedModel {
  static final List<String> WORDS =
      Arrays.stream(
              ("the of and to in is it that for on with as at by from one two three red green blue"
                      + " cat dog bird fish sun moon star rain snow wind sea river hill tree stone"
                      + " road house door run walk see hear find big small old new")
                  .split(" "))
          .map(word -> " " + word)
          .toList();

  /** The spread of the logits. At 2.5 the best word holds about half of the mass. */
  private static final double SHARPNESS = 2.5;

  /** An even spread over a vocabulary of a real model's size. */
  private static final float FLAT = (float) -Math.log(50_000);

  /** A word that may come next, with its raw logprob. */
  record Candidate(int word, float logprob) {
    String text() {
      return WORDS.get(word);
    }
  }

  private final List<List<Candidate>> successors;

  SimulatedModel(long seed, LlmQuirks quirks) {
    SplittableRandom weights = new SplittableRandom(seed);
    SplittableRandom errors = new SplittableRandom(~seed);
    successors =
        IntStream.range(0, WORDS.size())
            .mapToObj(previous -> distribution(previous, quirks, weights, errors))
            .toList();
  }

  /** Every word that may follow {@code previous}, best first. */
  List<Candidate> after(int previous) {
    return successors.get(previous);
  }

  private static List<Candidate> distribution(
      int previous, LlmQuirks quirks, SplittableRandom weights, SplittableRandom errors) {
    if (quirks.fault == LlmQuirks.Fault.FLAT_LOGITS) {
      return IntStream.range(0, WORDS.size()).mapToObj(word -> new Candidate(word, FLAT)).toList();
    }
    double[] logits = new double[WORDS.size()];
    Arrays.setAll(
        logits,
        word -> weights.nextGaussian() * SHARPNESS + errors.nextGaussian() * quirks.weightError);
    logits[previous] += quirks.fault == LlmQuirks.Fault.STUCK ? 8 * SHARPNESS : 0;
    double normaliser = Math.log(Arrays.stream(logits).map(Math::exp).sum());
    return IntStream.range(0, logits.length)
        .mapToObj(word -> new Candidate(word, (float) (logits[word] - normaliser)))
        .sorted(Comparator.comparingDouble(Candidate::logprob).reversed())
        .toList();
  }
}
