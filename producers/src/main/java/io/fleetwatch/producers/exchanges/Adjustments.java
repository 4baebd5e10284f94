package io.fleetwatch.producers.exchanges;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings that move a request's scores in ways that its reply lets us follow.
 *
 * @param stated whether the request itself gives the presence and frequency penalties; a declared
 *     default may be wrong, so it may excuse a token but not accuse one
 * @param allowed the only ids that may be chosen, if there is such a list
 * @param biasIsExact whether the engine applies the bias, and all of it is given by id
 */
record Adjustments(
    double presence,
    double frequency,
    boolean stated,
    double repetition,
    @Nullable IdSet allowed,
    LogitBias bias,
    boolean biasIsExact) {

  static final Set<String> FIELDS =
      Set.of(
          "presence_penalty", "frequency_penalty", "repetition_penalty", RequestFields.ALLOWED_IDS);

  /** Whether a token's score depends on the tokens before it. */
  boolean hasPenalty() {
    return presence != 0 || frequency != 0 || repetition != 1;
  }
}
