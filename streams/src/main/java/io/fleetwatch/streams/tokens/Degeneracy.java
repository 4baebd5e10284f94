package io.fleetwatch.streams.tokens;

import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises the lists of a model whose logits are NaN, or were NaN until a server zeroed them. */
final class Degeneracy {
  /** One such list may be a quirk of reporting. This many in a row are not. */
  static final int SEVERAL = 4;

  /** A best token under this has less than a thousandth of the mass. */
  static final float LITTLE_MASS = -7;

  /** An even spread over a million tokens. Lower values are logits, which tie often in bfloat16. */
  private static final float LEAST_BEST = -14;

  /** Values that contain the temperature are flat for a lawful reason if that is high enough. */
  private static final double FLATTENING = 2;

  private Degeneracy() {}

  /** Why the token's list is no working model's, or null if it may be. */
  static @Nullable Reason of(TokenBatch batch, TokenColumns token) {
    float emitted = token.logprob();
    if (Float.isNaN(emitted)) {
      List<Integer> nanLists = batch.getNanLists();
      return nanLists != null && Collections.binarySearch(nanLists, token.index()) >= 0
          ? Reason.NO_LOGPROB
          : null;
    }
    boolean flat =
        emitted < LITTLE_MASS
            && emitted > LEAST_BEST
            && token.listed() >= 2
            && token.best() - token.alternative(token.listed() - 1) <= TokenColumns.TIE
            && Math.abs(token.best() - emitted) <= TokenColumns.TIE;
    Sampling sampling = batch.getSampling();
    return flat
            && sampling.getLogprobs() != LogprobKind.LOGITS
            && requireNonNullElse(sampling.getTemperature(), 1.0) <= FLATTENING
        ? Reason.FLAT_LIST
        : null;
  }
}
