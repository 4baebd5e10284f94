package io.fleetwatch.app.production;

import static io.fleetwatch.schemas.tokens.TokenShifts.RULED_OUT;

import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Origin;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenShifts;
import java.util.Set;

/** Kinds of request, each lawful except at the positions that are to be wrong. */
enum PlantedTokens {
  GREEDY(ViolationKind.GREEDY),

  /** The third-best token, under a {@code top_k} of 2. */
  SAMPLED(ViolationKind.TOP_K),

  /** A penalty makes the second-best token the right one, and the best one wrong. */
  PENALISED(ViolationKind.GREEDY),

  /** A greedy request emits a token that its mask rules out. */
  MASKED(ViolationKind.ALLOWED_TOKEN_IDS);

  private static final float PENALTY = -3;

  final ViolationKind violation;

  PlantedTokens(ViolationKind violation) {
    this.violation = violation;
  }

  TokenBatch of(String exchange, String replica, Origin origin, int count, Set<Integer> wrong) {
    TokenBatch batch = Sample.tokens(exchange, replica, origin, count, wrong);
    if (this == GREEDY) {
      return batch;
    }
    TokenColumns.Packer tokens = new TokenColumns.Packer();
    TokenShifts.Packer shifts = new TokenShifts.Packer();
    for (int position = 0; position < count; position++) {
      add(tokens, shifts, wrong.contains(position));
    }
    tokens.packInto(batch);
    shifts.packInto(batch);
    Sampling sampling = batch.getSampling();
    sampling.setLogprobs(LogprobKind.RAW);
    if (this == SAMPLED) {
      sampling.setGreedy(false);
      sampling.setTemperature(1.0);
      sampling.setTopK(2);
    } else {
      sampling.setExcuse(this == MASKED ? "constrained" : "penalty");
      sampling.setMasked(this == MASKED);
    }
    return batch;
  }

  private void add(TokenColumns.Packer tokens, TokenShifts.Packer shifts, boolean wrong) {
    if (this == SAMPLED) {
      tokens.add(wrong ? -2.5f : -0.5f, -0.5f, -1.5f, -2.5f);
      return;
    }
    float onBest = this == MASKED ? RULED_OUT : PENALTY;
    tokens.add(wrong ? -0.25f : -2f, -0.25f, -2f, -4f);
    float own = wrong ? onBest : 0;
    float first = wrong ? RULED_OUT : onBest;
    float second = wrong ? 0 : RULED_OUT;
    shifts.token(own, own, 0);
    shifts.alternative(first, first);
    shifts.alternative(second, second);
    shifts.alternative(0, 0);
  }
}
