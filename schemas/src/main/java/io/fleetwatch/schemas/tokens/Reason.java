package io.fleetwatch.schemas.tokens;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Why a greedy token is unverifiable. In records a reason is its word, sometimes followed by a
 * colon and a detail, as in {@code unknown_field:foo}. The words alone are safe as metric labels.
 */
public enum Reason {
  /** The list of alternatives could not reveal a better token. */
  BLIND_LIST,
  /** The server gave the emitted token no value, or a placeholder. */
  NO_LOGPROB,
  /**
   * Every listed token is equally and hugely unlikely, though not yet for long enough to accuse.
   */
  FLAT_LIST,
  /** A presence, frequency or repetition penalty is in force. */
  PENALTY,
  /** A logit bias could explain the choice, or could hide a better one. */
  LOGIT_BIAS,
  /** The end of the sequence was still forbidden. */
  MIN_TOKENS,
  /** A grammar, a JSON mode or tools may have ruled better tokens out. */
  GRAMMAR,
  /** The request bans or allows particular tokens. */
  BANNED_TOKENS,
  /** A thinking budget may have forced tokens. */
  THINKING_BUDGET,
  /** Beam search or {@code best_of} chooses whole sequences. */
  SEARCH,
  /** Another sampler or a custom logits processor is on. */
  SAMPLER,
  /** The response repeats the prompt's tokens and doesn't say where they end. */
  ECHO,
  /** The request has a field whose effect on sampling is unknown. */
  UNKNOWN_FIELD,
  /** A reason from a producer that this version doesn't know. */
  OTHER;

  private static final Map<String, Reason> BY_WORD =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(Reason::word, r -> r));

  private final String word = name().toLowerCase(Locale.ROOT);

  public String word() {
    return word;
  }

  /** The kind of a reason as a record spells it, with or without a detail. */
  public static Reason of(String reason) {
    int colon = reason.indexOf(':');
    return BY_WORD.getOrDefault(colon < 0 ? reason : reason.substring(0, colon), OTHER);
  }
}
