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

  /** A request's sampling settings; {@code topK} 0, {@code topP} 1 and {@code minP} 0 keep all. */
  record Settings(double temperature, int topK, double topP, double minP) {
    Settings at(double otherTemperature) {
      return new Settings(otherTemperature, topK, topP, minP);
    }
  }

  /** A word that may come next, with its raw logprob. */
  record Candidate(int word, float logprob) {
    String text() {
      return WORDS.get(word);
    }
  }

  private final List<List<Candidate>> successors;

  SimulatedModel(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    successors = WORDS.stream().map(word -> distribution(random)).toList();
  }

  /** Every word that may follow {@code previous}, best first. */
  List<Candidate> after(int previous) {
    return successors.get(previous);
  }

  /** Applies the temperature, truncates, and returns the drawn word's rank in {@link #after}. */
  int sample(int previous, Settings settings, SplittableRandom random) {
    if (settings.temperature() <= 0) {
      return 0;
    }
    List<Candidate> ranked = after(previous);
    int limit = settings.topK() > 0 ? Math.min(settings.topK(), ranked.size()) : ranked.size();
    double[] weights = new double[limit];
    double total = 0;
    for (int rank = 0; rank < limit; rank++) {
      double gap = ranked.get(0).logprob() - ranked.get(rank).logprob();
      weights[rank] = Math.exp(-gap / settings.temperature());
      total += weights[rank];
    }
    int kept = 1;
    double mass = weights[0];
    while (kept < limit && mass < settings.topP() * total && weights[kept] >= settings.minP()) {
      mass += weights[kept++];
    }
    int rank = 0;
    for (double left = random.nextDouble() * mass; rank < kept - 1 && left >= weights[rank]; ) {
      left -= weights[rank++];
    }
    return rank;
  }

  private static List<Candidate> distribution(SplittableRandom random) {
    double[] logits = WORDS.stream().mapToDouble(w -> random.nextGaussian() * SHARPNESS).toArray();
    double normaliser = Math.log(Arrays.stream(logits).map(Math::exp).sum());
    return IntStream.range(0, logits.length)
        .mapToObj(word -> new Candidate(word, (float) (logits[word] - normaliser)))
        .sorted(Comparator.comparingDouble(Candidate::logprob).reversed())
        .toList();
  }
}
