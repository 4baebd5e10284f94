package io.fleetwatch.simulator.sampling;

import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A request's sampling settings.
 *
 * @param temperature 0 is greedy
 * @param topK 0 keeps all
 * @param allowed the only ids that may be chosen; empty for all
 * @param minTokens how long {@link ReferenceSampler#END} is ruled out
 */
public record SamplerSettings(
    double temperature,
    int topK,
    double topP,
    double minP,
    double presence,
    double frequency,
    double repetition,
    Map<Integer, Double> bias,
    Set<Integer> allowed,
    int minTokens) {

  public static final SamplerSettings GREEDY = at(0);

  public static SamplerSettings at(double temperature) {
    return new SamplerSettings(temperature, 0, 1, 0, 0, 0, 1, Map.of(), Set.of(), 0);
  }

  public SamplerSettings withTruncation(int topK, double topP, double minP) {
    return new SamplerSettings(
        temperature, topK, topP, minP, presence, frequency, repetition, bias, allowed, minTokens);
  }

  public SamplerSettings withPenalties(double presence, double frequency, double repetition) {
    return new SamplerSettings(
        temperature, topK, topP, minP, presence, frequency, repetition, bias, allowed, minTokens);
  }

  public SamplerSettings withAllowed(Set<Integer> allowed) {
    return new SamplerSettings(
        temperature, topK, topP, minP, presence, frequency, repetition, bias, allowed, minTokens);
  }

  /** Any mix of settings, from the usual to the extreme, for a vocabulary of 16 or more. */
  public static SamplerSettings any(SplittableRandom random) {
    return new SamplerSettings(
        oneOf(random, 0, 0, 0, 0, 0.02, 0.1, 0.3, 0.7, 1, 1.5),
        (int) oneOf(random, 0, 0, 0, 1, 2, 3, 10),
        oneOf(random, 1, 1, 1, 0.95, 0.7, 0.3),
        oneOf(random, 0, 0, 0, 0.05, 0.3, 0.7),
        oneOf(random, 0, 0, 0, 0, 0, 0, 1.5, -0.5),
        oneOf(random, 0, 0, 0, 0, 0, 0, 0.3, -0.05),
        oneOf(random, 1, 1, 1, 1, 1, 1, 1, 1.05, 1.4, 0.9),
        random.nextInt(5) > 0 ? Map.of() : Map.of(3, oneOf(random, 2, -5), 12, 0.5),
        random.nextInt(10) > 0 ? Set.of() : Set.of(2, 3, 5, 8, 9, 15),
        (int) oneOf(random, 0, 0, 0, 0, 50));
  }

  boolean hasPenalty() {
    return presence != 0 || frequency != 0 || repetition != 1;
  }

  private static double oneOf(SplittableRandom random, double... values) {
    return values[random.nextInt(values.length)];
  }
}
