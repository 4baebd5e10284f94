package io.fleetwatch.simulator.sampling;

import java.util.List;
import java.util.function.UnaryOperator;

/** A prompt's ids, and the tokens generated after it. */
public record Generation(Vocabulary vocabulary, List<Integer> prompt, List<Position> positions) {
  /** The same tokens, as if every logprob had been this one, as when a model's logits break. */
  public Generation withEveryLogprob(double logprob) {
    UnaryOperator<Candidate> broken = token -> new Candidate(token.id, logprob);
    return new Generation(
        vocabulary,
        prompt,
        positions.stream()
            .map(at -> new Position(broken.apply(at.emitted), at.top.stream().map(broken).toList()))
            .toList());
  }

  /** A token with its logprob, as the server would report it. */
  public record Candidate(int id, double logprob) {}

  /** The token taken, and the best few, best first. */
  public record Position(Candidate emitted, List<Candidate> top) {
    public boolean missesTheBest() {
      return top.get(0).logprob - emitted.logprob > 1e-3;
    }
  }
}
