package io.fleetwatch.streams.tokens;

import static io.fleetwatch.schemas.tokens.TokenColumns.FLOOR;
import static io.fleetwatch.schemas.tokens.TokenShifts.RULED_OUT;
import static io.fleetwatch.streams.tokens.Exponential.exp;
import static java.util.Objects.requireNonNull;

import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenShifts;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One position as the sampler saw it: the listed values, moved by the record's shifts if it has
 * any. Where a shift is a range, each method takes the end that is safe for what it claims.
 */
final class Draw {
  /** The most that rounding can take from the sum of a list's probabilities. */
  private static final double LOST_MASS = 1e-3;

  /** Past this exponent the weights would overflow, and the draw is beyond doubt anyway. */
  private static final double BEYOND_DOUBT = 100;

  final TokenColumns token;
  private final @Nullable TokenShifts shifts;
  private final @Nullable List<Integer> shortLists;

  Draw(TokenBatch batch) {
    token = TokenColumns.of(batch);
    shifts = TokenShifts.of(batch);
    shortLists = batch.getShortLists();
  }

  boolean isShifted() {
    return shifts != null;
  }

  boolean next() {
    boolean more = token.next();
    if (more && shifts != null) {
      shifts.next(token.listed());
    }
    return more;
  }

  /** Passes the coming tokens that are plainly best and not degenerate, and tells how many. */
  int skipBest() {
    return shifts == null ? token.skipBest(Degeneracy.LITTLE_MASS) : 0;
  }

  double tie() {
    return shifts == null ? TokenColumns.TIE : TokenShifts.TIE;
  }

  boolean isForbidden() {
    return shifts != null && shifts.most() == RULED_OUT;
  }

  /**
   * The most that the emitted token can have scored. A token at the floor has no value of its own:
   * it is only known to be no better than the last listed one that has.
   */
  double emittedAtMost() {
    double value = token.logprob();
    if (value <= FLOOR) {
      for (int rank = token.listed() - 1; value <= FLOOR && rank >= 0; rank--) {
        value = token.alternative(rank);
      }
    }
    return shifts == null ? value : value + shifts.most();
  }

  double rivalAtLeast(int rank) {
    return (double) token.alternative(rank) + (shifts == null ? 0 : shifts.least(rank));
  }

  double bestRivalAtLeast() {
    if (shifts == null) {
      return token.listed() == 0 ? Double.NEGATIVE_INFINITY : token.alternative(0);
    }
    double best = Double.NEGATIVE_INFINITY;
    for (int rank = 0; rank < token.listed(); rank++) {
      best = Math.max(best, rivalAtLeast(rank));
    }
    return best;
  }

  /** The least that the emitted token can trail the best listed one by. */
  double sureGap() {
    return bestRivalAtLeast() - emittedAtMost();
  }

  /** How many listed tokens are sure to have beaten the emitted one. */
  int surelyBetter() {
    int better = 0;
    if (shifts == null) {
      while (better < token.listed() && rivalAtLeast(better) - token.logprob() > tie()) {
        better++;
      }
      return better;
    }
    double emitted = emittedAtMost();
    for (int rank = 0; rank < token.listed(); rank++) {
      better += rivalAtLeast(rank) - emitted > tie() ? 1 : 0;
    }
    return better;
  }

  /** For a shifted draw: whether no other token, listed or not, can have beaten the emitted one. */
  boolean isSurelyBest() {
    TokenShifts shift = requireNonNull(shifts);
    double emitted = (double) token.logprob() + shift.least() + TokenShifts.TIE;
    double unlisted = 0;
    boolean listsItself = false;
    for (int rank = 0; rank < token.listed(); rank++) {
      float value = token.alternative(rank);
      if ((double) value + shift.most(rank) > emitted) {
        return false;
      }
      // Some servers list the emitted token whatever its rank, so it bounds nothing.
      if (!listsItself && value == token.logprob()) {
        listsItself = true;
      } else if (!token.blind()) {
        unlisted = value;
      }
    }
    double lift = shift.mostOfUnlisted();
    if (unlisted + lift <= emitted) {
      return true;
    }
    double rest = 1 - listedMass() - (listsItself ? 0 : exp(token.logprob()));
    return Math.log(Math.max(0, rest) + LOST_MASS) + lift <= emitted;
  }

  double listedMass() {
    double mass = 0;
    for (int rank = 0; rank < token.listed(); rank++) {
      mass += exp(token.alternative(rank));
    }
    return mass;
  }

  /**
   * Finds how much likelier this draw is at each of {@link HeatEvidence}'s temperatures, given that
   * it fell among certain candidates. Truncation only drops the worst of those, which lowers the
   * ratios, so it need not be known.
   *
   * <p>The candidates must not depend on the draw. So they are the tokens with an exact score whose
   * value is above the last one listed, which may be there only for having been emitted. Where two
   * tokens share a place in the list, the draw decides which of them shows, so such a list has no
   * candidates.
   *
   * @return false if the emitted token is not among them, and so says nothing
   */
  boolean heatRatios(double temperature, double[] ratios) {
    double edge = token.alternative(token.listed() - 1) + TokenColumns.TIE;
    if (!(token.logprob() > edge)
        || (shifts != null && shifts.least() != shifts.most())
        || (shortLists != null && Collections.binarySearch(shortLists, token.index()) >= 0)) {
      return false;
    }
    double emitted = emittedAtMost();
    // With shifts, the emitted token's own place in the list is ruled out.
    double asked = shifts == null ? 0 : 1;
    double warm = asked;
    double hot = asked;
    double hottest = asked;
    double quarterColdness = 0.25 / temperature;
    boolean among = shifts != null;
    for (int rank = 0; token.alternative(rank) > edge; rank++) {
      if (shifts == null || shifts.least(rank) == shifts.most(rank)) {
        double lead = rivalAtLeast(rank) - emitted;
        among |= Math.abs(lead) <= TokenColumns.TIE;
        double exponent = lead * quarterColdness;
        double quarter = exp(exponent > BEYOND_DOUBT ? BEYOND_DOUBT : exponent);
        double half = quarter * quarter;
        asked += half * half;
        warm += half * quarter;
        hot += half;
        hottest += quarter;
      }
    }
    ratios[0] = asked / warm;
    ratios[1] = asked / hot;
    ratios[2] = asked / hottest;
    return among;
  }
}
