package io.fleetwatch.simulator.sampling;

/** Where a {@link ReferenceSampler} gets each position's logits: made up, or a model's. */
public interface LogitSource {
  Vocabulary vocabulary();

  /** How many tokens have a chance at each position. Ids 0 to 15 are always among them. */
  int candidates();

  /** Fills in the candidates' ids and logits for the next position, best first. */
  void next(int[] ids, double[] logits);
}
