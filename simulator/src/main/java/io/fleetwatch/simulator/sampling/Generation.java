package io.fleetwatch.simulator.sampling;

import java.util.List;

/** A prompt's ids, and the tokens generated after it. */
public record Generation(Vocabulary vocabulary, List<Integer> prompt, List<Position> positions) {
  /** A token with its logprob, as the server would report it. */
  public record Candidate(int id, double logprob) {}

  /** The token taken, and the best few, best first. */
  public record Position(Candidate emitted, List<Candidate> top) {
    public boolean missesTheBest() {
      return top.get(0).logprob - emitted.logprob > 1e-3;
    }
  }
}
