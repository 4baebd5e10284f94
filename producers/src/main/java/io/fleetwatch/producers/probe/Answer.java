package io.fleetwatch.producers.probe;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What came of a {@link Question}.
 *
 * @param promptTokens the prompt's length by the server's count, or 0 if it gave none
 * @param failure why there are no records, if so
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Answer(List<TokenBatch> batches, int promptTokens, byte[] body, @Nullable String failure) {
  /** Batching moves a logprob by less than this, so a larger change means another token. */
  private static final double NOISE = 0.25;

  static Answer failed(String why) {
    return new Answer(List.of(), 0, new byte[0], why);
  }

  boolean ok() {
    return failure == null;
  }

  /** The emitted tokens' spellings, which records leave out. */
  List<String> spellings() {
    return SpelledToken.allIn(body).stream().map(SpelledToken::text).toList();
  }

  List<TokenColumns.Row> tokens() {
    return batches.stream().flatMap(batch -> TokenColumns.unpack(batch).stream()).toList();
  }

  /**
   * Zero if both took the same tokens. Otherwise positive if, where they first part, this answer
   * took the less likely token, and negative if the other did.
   */
  int strayedFurtherThan(Answer other) {
    List<TokenColumns.Row> mine = tokens();
    List<TokenColumns.Row> theirs = other.tokens();
    for (int i = 0; i < Math.min(mine.size(), theirs.size()); i++) {
      Float own = mine.get(i).logprob();
      Float rival = theirs.get(i).logprob();
      if (own != null && rival != null) {
        int byRank = Long.compare(rank(mine.get(i)), rank(theirs.get(i)));
        if (byRank != 0 || Math.abs(own - rival) > NOISE) {
          return byRank != 0 ? byRank : Float.compare(rival, own);
        }
      }
    }
    return 0;
  }

  /** How many listed tokens are better than the emitted one. */
  static long rank(TokenColumns.Row token) {
    Float emitted = token.logprob();
    return emitted == null
        ? 0
        : token.alternatives().stream().filter(value -> value - emitted > TokenColumns.TIE).count();
  }
}
