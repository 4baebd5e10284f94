package io.fleetwatch.streams.tokens;

import static io.fleetwatch.schemas.tokens.TokenColumns.TIE;
import static java.util.Objects.requireNonNullElse;

import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.audit.Violation;
import io.fleetwatch.schemas.audit.ViolationKind;
import io.fleetwatch.schemas.tokens.LogprobKind;
import io.fleetwatch.schemas.tokens.Reason;
import io.fleetwatch.schemas.tokens.Sampling;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.schemas.tokens.TokenText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each token of a record exactly one verdict. */
public final class Judge {
  /** No other token can be likelier than one above a half. */
  private static final double MAJORITY = Math.log(0.5);

  private final TokenBatch batch;
  private final Sampling sampling;
  private final Streaks streaks;
  private final Draw draw;
  private final TokenColumns token;
  private final int judgedFrom;
  private final List<Violation> violations;
  private Map<String, Long> unverifiable = Map.of();
  private int clean;
  private int nextText;

  private Judge(TokenBatch batch, Streaks streaks) {
    this.batch = batch;
    this.sampling = batch.getSampling();
    this.streaks = streaks;
    this.draw = new Draw(batch);
    this.token = draw.token;
    this.judgedFrom = sampling.getJudgedFrom() - batch.getFirstPosition();
    // Only suspect tokens have texts.
    this.violations = new ArrayList<>(batch.getTexts().size());
  }

  /**
   * Judges a record whose columns have no {@link TokenColumns#fault}, from that record alone. A
   * {@link SequenceJudge} also finds what shows only over several.
   */
  public static Judgement judge(TokenBatch batch) {
    return judge(batch, new Streaks(), null);
  }

  static Judgement judge(TokenBatch batch, Streaks streaks, @Nullable HeatEvidence replica) {
    Judge judge = new Judge(batch, streaks);
    return batch.getSampling().getGreedy() ? judge.greedy() : judge.sampled(replica);
  }

  private Judgement greedy() {
    String excuse = draw.isShifted() ? null : sampling.getExcuse();
    boolean bestIsClean = judgedFrom <= 0 && sampling.getBiasRange() == 0;
    while (true) {
      if (excuse != null) {
        doubt(excuse, skipBest());
      } else if (bestIsClean) {
        clean += skipBest();
      }
      if (!draw.next()) {
        break;
      }
      Reason degenerate = degeneracy();
      if (streaks.degenerate >= Degeneracy.SEVERAL) {
        accuse(ViolationKind.DEGENERATE);
      } else if (excuse != null) {
        doubt(excuse, 1);
      } else if (degenerate != null) {
        doubt(degenerate.word(), 1);
      } else if (draw.isForbidden()) {
        accuse(ViolationKind.ALLOWED_TOKEN_IDS);
      } else {
        judgeGreedy();
      }
    }
    long masked = sampling.getMasked() ? TokenColumns.size(batch) - violations.size() : 0;
    return new Judgement(
        clean,
        0,
        0,
        batch.getUnreported(),
        0,
        unverifiable,
        violations,
        masked == 0 ? Map.of() : Map.of(Records.word(ViolationKind.ALLOWED_TOKEN_IDS), masked),
        false);
  }

  private void judgeGreedy() {
    if (token.index() < judgedFrom) {
      doubt(Reason.MIN_TOKENS.word(), 1);
    } else if (Float.isNaN(token.logprob())) {
      doubt(Reason.NO_LOGPROB.word(), 1);
    } else if (draw.isShifted()) {
      judgeShifted();
    } else {
      Reason doubt = doubtAboutList();
      if (doubt != null) {
        doubt(doubt.word(), 1);
      } else if (!token.blind() && (double) token.best() - token.logprob() > TIE) {
        accuse(ViolationKind.GREEDY);
      } else {
        clean++;
      }
    }
  }

  private void judgeShifted() {
    if (draw.sureGap() > draw.tie()) {
      accuse(ViolationKind.GREEDY);
    } else if (draw.isSurelyBest()) {
      clean++;
    } else {
      doubt(requireNonNullElse(sampling.getExcuse(), Reason.PENALTY.word()), 1);
    }
  }

  private @Nullable Reason doubtAboutList() {
    double biasRange = sampling.getBiasRange();
    if (biasRange > 0) {
      boolean decided =
          !token.blind() && (sampling.getBiasReplayed() || draw.sureGap() > biasRange + TIE);
      return decided ? null : Reason.LOGIT_BIAS;
    }
    if (token.blind()
        && (sampling.getLogprobs() == LogprobKind.LOGITS || token.logprob() <= MAJORITY)) {
      return Reason.BLIND_LIST;
    }
    return null;
  }

  private Judgement sampled(@Nullable HeatEvidence replica) {
    SampledRules rules = new SampledRules(batch, draw, streaks, replica);
    while (true) {
      if (!rules.anyApplies()) {
        skipBest();
      }
      if (!draw.next()) {
        break;
      }
      ViolationKind broken = null;
      if (degeneracy() != null) {
        broken = streaks.degenerate >= Degeneracy.SEVERAL ? ViolationKind.DEGENERATE : null;
      } else if (draw.isForbidden()) {
        broken = ViolationKind.ALLOWED_TOKEN_IDS;
      } else if (token.index() >= judgedFrom) {
        broken = rules.broken();
      }
      if (broken != null) {
        accuse(broken);
      }
    }
    return new Judgement(
        0,
        TokenColumns.size(batch) - violations.size(),
        rules.judged(),
        0,
        batch.getUnreported(),
        Map.of(),
        violations,
        rules.passed(),
        rules.replicaRunsHot());
  }

  private int skipBest() {
    int skipped = draw.skipBest();
    if (skipped > 0) {
      streaks.degenerate = 0;
    }
    return skipped;
  }

  private @Nullable Reason degeneracy() {
    Reason reason = Degeneracy.of(batch, token);
    streaks.degenerate = reason == null ? 0 : streaks.degenerate + 1;
    return reason;
  }

  private void doubt(String reason, long tokens) {
    if (tokens > 0) {
      unverifiable = unverifiable.isEmpty() ? new HashMap<>() : unverifiable;
      unverifiable.merge(reason, tokens, Long::sum);
    }
  }

  private void accuse(ViolationKind kind) {
    boolean shifted = draw.isShifted() && draw.sureGap() > 0 && !draw.isForbidden();
    float emitted = finite(shifted ? draw.emittedAtMost() : token.logprob());
    float rival = finite(shifted ? draw.bestRivalAtLeast() : token.best());
    // A collapsed run ends on a best token, which its list may leave out.
    float best = Math.max(rival, emitted);
    Violation violation = new Violation();
    violation.setKind(kind);
    violation.setPosition(batch.getFirstPosition() + token.index());
    violation.setLogprob(emitted);
    violation.setBestLogprob(best);
    violation.setGap(best - emitted);
    List<TokenText> texts = batch.getTexts();
    while (nextText < texts.size() && texts.get(nextText).getIndex() < token.index()) {
      nextText++;
    }
    if (nextText < texts.size() && texts.get(nextText).getIndex() == token.index()) {
      TokenText text = texts.get(nextText);
      violation.setToken(text.getToken());
      violation.setBestToken(best > rival ? text.getToken() : text.getBestToken());
    }
    violations.add(violation);
  }

  /** Violations go into JSON, which has no NaN and no infinity. */
  private static float finite(double value) {
    return Float.isFinite((float) value) ? (float) value : TokenColumns.FLOOR;
  }
}
