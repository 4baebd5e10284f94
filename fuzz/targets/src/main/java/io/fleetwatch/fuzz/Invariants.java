package io.fleetwatch.fuzz;

import io.fleetwatch.schemas.BinaryCodec;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;

/** What must hold of every record, whatever it was read from. */
final class Invariants {
  private static final BinaryCodec<TokenBatch> CODEC = new BinaryCodec<>(TokenBatch.class);

  private Invariants() {}

  static void check(TokenBatch made) {
    TokenBatch record = CODEC.decode(CODEC.schema(), CODEC.encode(new byte[0], made), 0);
    require(TokenColumns.fault(record).isEmpty(), "the columns are sound");
    require(record.getUnreported() >= 0 && record.getChoice() >= 0, "counts are not negative");
    Sampling sampling = record.getSampling();
    require(Double.isFinite(sampling.getBiasRange()), "the bias range is finite");
    require(sampling.getJudgedFrom() >= 0, "judging starts at a position");

    Judgement judgement = Judge.judge(record);
    long verdicts = (long) judgement.clean() + judgement.sampled() + judgement.violations().size();
    verdicts += judgement.unverifiable().values().stream().mapToLong(Long::longValue).sum();
    require(verdicts == TokenColumns.size(record), "each token has one verdict");
    for (Violation violation : judgement.violations()) {
      require(Float.isFinite(violation.getGap()) && violation.getGap() >= 0, "a gap is a number");
    }
  }

  static void require(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError("Expected that " + what);
    }
  }
}
