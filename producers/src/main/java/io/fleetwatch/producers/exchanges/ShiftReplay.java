package io.fleetwatch.producers.exchanges;

import static io.fleetwatch.schemas.tokens.TokenShifts.RULED_OUT;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenShifts;
import org.jspecify.annotations.Nullable;

/**
 * Follows one choice's penalties, bias and mask, and writes down the least and the most that they
 * added to each candidate. It is done here, since it takes the ids of the prompt and the output,
 * which are not published.
 */
final class ShiftReplay {
  /** Keeps the largest possible record under the size that the pipeline accepts. */
  private static final int MAX_LISTED = 20;

  private static final Range NONE = new Range(0, 0);
  private static final Range FORBIDDEN = new Range(RULED_OUT, RULED_OUT);

  private record Range(double least, double most) {
    static Range between(double one, double other) {
      return new Range(Math.min(one, other), Math.max(one, other));
    }

    Range plus(Range other) {
      return new Range(least + other.least, most + other.most);
    }
  }

  /**
   * How a token stands after the shifts.
   *
   * @param rival the index of the alternative that is surest to score highest; -1 if none is
   * @param disputed whether a greedy request could not have taken the token
   */
  record Standing(int rival, boolean disputed) {}

  final OutputHistory history;
  private final Adjustments settings;
  private final @Nullable IdSet prompt;
  private final TokenShifts.Packer packer = new TokenShifts.Packer();

  private ShiftReplay(Adjustments settings, @Nullable IdSet prompt, boolean byId) {
    this.settings = settings;
    this.prompt = prompt;
    this.history = new OutputHistory(byId);
  }

  /** A replay from a choice's first token on, or null if it could decide nothing. */
  static @Nullable ShiftReplay start(
      Adjustments settings, @Nullable IdSet prompt, TokenEntry first) {
    boolean decides =
        settings.allowed() != null
            ? first.id >= 0
            : settings.repetition() == 1 || (prompt != null && first.hasIds());
    return decides ? new ShiftReplay(settings, prompt, first.hasIds()) : null;
  }

  /** Whether its results rest on having seen every token so far. */
  boolean trustsHistory() {
    return settings.hasPenalty() && history.isComplete();
  }

  /** Takes the choice's next token, whose list it sorts. */
  Standing add(TokenEntry token) {
    token.keepBest(MAX_LISTED);
    boolean exactBias = settings.biasIsExact() && token.hasIds();
    // Without ids, the whole doubt about the biases goes on the emitted token's side.
    double doubt = exactBias ? 0 : settings.bias().range();
    Range emitted = shift(token.id, token.text, exactBias);
    emitted = emitted.equals(FORBIDDEN) ? emitted : emitted.plus(new Range(-doubt, doubt));
    packer.token((float) emitted.least, (float) emitted.most, mostOfUnlisted(token, exactBias));
    int own = token.own();
    int rival = -1;
    double rivalScore = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < token.listed; i++) {
      Range shift = i == own ? FORBIDDEN : shift(token.ids[i], token.texts[i], exactBias);
      packer.alternative((float) shift.least, (float) shift.most);
      if (token.values[i] + shift.least > rivalScore) {
        rival = i;
        rivalScore = token.values[i] + shift.least;
      }
    }
    if (settings.hasPenalty()) {
      history.add(token);
    }
    return emitted.equals(FORBIDDEN)
        ? new Standing(-1, true)
        : new Standing(rival, rivalScore - (token.logprob + emitted.most) > TokenShifts.TIE);
  }

  void packInto(TokenBatch batch) {
    packer.packInto(batch);
  }

  private Range shift(int id, @Nullable String text, boolean exactBias) {
    IdSet allowed = settings.allowed();
    if (allowed != null && id >= 0 && !allowed.contains(id)) {
      return FORBIDDEN;
    }
    int atMost = history.atMost(id, text);
    boolean surelyNew = atMost == 0 && id >= 0 && prompt != null && !prompt.contains(id);
    double bias = exactBias ? settings.bias().biasOf(id) : 0;
    return counted(settings.stated() ? history.atLeast(id) : 0, atMost)
        .plus(surelyNew ? NONE : repeated())
        .plus(new Range(allowed != null && id < 0 ? RULED_OUT : bias, bias));
  }

  private Range counted(int atLeast, int atMost) {
    double presence = -settings.presence();
    double frequency = -settings.frequency();
    return Range.between(presence * Math.min(atLeast, 1), presence * Math.min(atMost, 1))
        .plus(Range.between(frequency * atLeast, frequency * atMost));
  }

  /**
   * It scales the logit, which logprobs hide and which may be near -100. Only its sign is known.
   */
  private Range repeated() {
    double penalty = settings.repetition();
    return penalty == 1
        ? NONE
        : Range.between(0, penalty > 1 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
  }

  private float mostOfUnlisted(TokenEntry token, boolean exactBias) {
    IdSet allowed = settings.allowed();
    if (allowed != null && allowed.allMatch(token::mentions)) {
      return RULED_OUT;
    }
    double bias = exactBias ? settings.bias().highestOutside(token) : 0;
    return (float) (counted(0, history.highest()).most + repeated().most + bias);
  }
}
