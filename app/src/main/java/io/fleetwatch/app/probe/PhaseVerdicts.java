package io.fleetwatch.app.probe;

import io.fleetwatch.schemas.audit.TokenCounts;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.VerdictSums;
import io.fleetwatch.streams.audit.TemperatureEstimator;
import io.fleetwatch.streams.tokens.Judgement;
import io.fleetwatch.streams.tokens.SequenceJudge;
import java.util.ArrayList;
import java.util.List;

/** The verdicts on one phase's tokens. */
final class PhaseVerdicts {
  private static final int MAX_EXAMPLES = 3;

  final TokenCounts counts = VerdictSums.none();
  final List<Violation> examples = new ArrayList<>();
  final TemperatureEstimator estimator = new TemperatureEstimator();
  private final SequenceJudge judge = new SequenceJudge();

  /** Sampled tokens whose list holds a better one, which proves that the lists can. */
  long outranked;

  synchronized void add(TokenBatch batch) {
    Judgement judgement = judge.judge(batch);
    estimator.add(batch);
    judgement.addTo(counts);
    judgement.violations().stream()
        .filter(found -> found.getKind() == ViolationKind.GREEDY && examples.size() < MAX_EXAMPLES)
        .findFirst()
        .ifPresent(examples::add);
    Sampling sampling = batch.getSampling();
    // A penalty, a bias or a mask makes a server stray from the best token even if it never
    // samples.
    if (!sampling.getGreedy() && sampling.getBiasRange() == 0 && !hasShifts(sampling)) {
      for (TokenColumns token = TokenColumns.of(batch); token.next(); ) {
        outranked += token.best() - token.logprob() > TokenColumns.TIE ? 1 : 0;
      }
    }
  }

  private static boolean hasShifts(Sampling sampling) {
    String excuse = sampling.getExcuse();
    // Ollama's own penalty excuses every request, and states nothing.
    return !sampling.getPenalties().isEmpty()
        || (excuse != null && Reason.of(excuse) != Reason.PENALTY);
  }

  /** Tokens that are clean or violations. */
  long verified() {
    return counts.getClean() + VerdictSums.violations(counts);
  }
}
