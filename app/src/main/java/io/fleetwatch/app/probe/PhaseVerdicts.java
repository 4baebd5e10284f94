package io.fleetwatch.app.probe;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.audit.TemperatureEstimator;
import io.fleetwatch.streams.tokens.Judge;
import io.fleetwatch.streams.tokens.Judgement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The verdicts on one phase's tokens. */
final class PhaseVerdicts {
  private static final int MAX_EXAMPLES = 3;

  final Map<String, Long> violations = new TreeMap<>();
  final Map<String, Long> unverifiable = new TreeMap<>();
  final List<Violation> examples = new ArrayList<>();
  final TemperatureEstimator estimator = new TemperatureEstimator();
  long clean;
  long sampled;
  long unreported;

  /** Sampled tokens whose list holds a better one, which proves that the lists can. */
  long outranked;

  synchronized void add(TokenBatch batch) {
    Judgement judgement = Judge.judge(batch);
    estimator.add(batch);
    clean += judgement.clean();
    sampled += judgement.sampled();
    unreported += judgement.unreported();
    judgement.unverifiable().forEach((reason, n) -> unverifiable.merge(reason, n, Long::sum));
    judgement.violations().forEach(v -> violations.merge(Records.word(v.getKind()), 1L, Long::sum));
    if (!judgement.violations().isEmpty()
        && batch.getSampling().getGreedy()
        && examples.size() < MAX_EXAMPLES) {
      examples.add(judgement.violations().get(0));
    }
    if (!batch.getSampling().getGreedy()) {
      for (TokenColumns token = TokenColumns.of(batch); token.next(); ) {
        outranked += token.best() - token.logprob() > TokenColumns.TIE ? 1 : 0;
      }
    }
  }

  long violationCount() {
    return sum(violations);
  }

  long unverifiableCount() {
    return sum(unverifiable);
  }

  /** Tokens that are clean or violations. */
  long verified() {
    return clean + violationCount();
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}
